// Trains an autoencoder twice, with and without a max-GSW penalty that draws its codes towards a ball.
// node examples/dist/autoencoder.js [--images FOLDER] [--side 32] [--latent 2] [--steps 800] [--seed 0] [--picture FILE.svg]
import { type Images, mosaic, readFolder, readMnist, split } from './autoencoder/images.js';
import { Autoencoder, type Evaluation } from './autoencoder/model.js';
import { runWithFlags } from './flags.js';
import { CLOUD_COLOUR, type Panel, savePlot } from './plot.js';

const RUNS = { 'max-GSW penalty': 0.1, 'no penalty': 0 };
const CLASS_COLOURS = '#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #555555 #bcbd22 #17becf'.split(
  ' ',
);

function codesPanel(name: string, { codes, shapeError }: Evaluation, { labels }: Images): Panel {
  const layers = (labels ? CLASS_COLOURS : [CLOUD_COLOUR]).map((colour, label) => {
    const data = codes.data.filter((_, i) => !labels || labels[Math.floor(i / codes.dims)] === label);
    return { points: { data, dims: codes.dims }, colour };
  });
  return { title: `codes, ${name}`, caption: `shape error ${shapeError.toFixed(3)}`, layers };
}

await runWithFlags(
  { side: [32, 4, 256], latent: [2, 2, 256], steps: [800, 1], seed: [0, 0] },
  ['images', 'picture'],
  async ({ images, side, latent, steps, seed, picture }) => {
    const { training, heldOut } = split(
      images === undefined ? readMnist() : await readFolder(images, side),
      seed,
    );
    console.log(`Training on ${training.pixels.length} images, and scoring ${heldOut.pixels.length} others.`);
    const across = Math.min(6, Math.ceil(Math.sqrt(heldOut.pixels.length)));
    const originals = { title: 'held-out images', png: await mosaic(heldOut, across) };
    const rows: Panel[][] = [];
    for (const [name, penalty] of Object.entries(RUNS)) {
      const model = new Autoencoder(training, { latent, penalty, seed });
      model.train(steps);
      const result = model.evaluate(heldOut);
      const caption = `pixel error ${result.pixelError.toFixed(4)}`;
      console.log(`${name}: ${caption}, shape error ${result.shapeError.toFixed(3)}`);
      const rebuilt = {
        title: `rebuilt, ${name}`,
        caption,
        png: await mosaic(result.reconstructions, across),
      };
      rows.push([originals, rebuilt, codesPanel(name, result, heldOut)]);
    }
    if (picture !== undefined) savePlot(picture, rows, 224);
  },
);
