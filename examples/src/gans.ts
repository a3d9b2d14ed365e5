// node examples/dist/gans.js [PICTURE.svg]: a classic GAN, a WGAN and a WGAN-GP learn 8 Gaussians.
import { generate, heldOut, METHODS, score, trainGenerator } from './gans/train.js';
import { CLOUD_COLOUR, type Panel, savePlot, TARGET_COLOUR } from './plot.js';
import { shape } from './shapes.js';

const SEEDS = [1, 2, 3];
const STEPS = 3000;
const ROWS = 1000;

function report(name: string, scores: number[]): void {
  const median = scores.toSorted((a, b) => a - b)[Math.floor(scores.length / 2)];
  console.log(
    `${name.padEnd(12)} median ${median.toFixed(2)} of ${scores.map((value) => value.toFixed(2)).join(' ')}`,
  );
}

console.log(`log10 of the exact W2 squared on ${ROWS} points, after ${STEPS} steps`);
const panels = METHODS.map((method): Panel[] => {
  const clouds = SEEDS.map((seed) => generate(trainGenerator(method, STEPS, seed), ROWS));
  const scores = clouds.map(score);
  report(method, scores);
  return clouds.map((points, run) => ({
    title: `${method}, seed ${SEEDS[run]}`,
    caption: scores[run].toFixed(2),
    extent: 2,
    layers: [
      { points, colour: CLOUD_COLOUR },
      { points: heldOut(ROWS), colour: TARGET_COLOUR },
    ],
  }));
});
// Two samples never fill the modes equally, so scores near this one differ by noise.
report(
  'true samples',
  SEEDS.map((seed) => score(shape('8 Gaussians', ROWS, seed))),
);
if (process.argv[2]) savePlot(process.argv[2], panels, 200);
