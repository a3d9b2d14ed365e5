// Runs the paper's flows, ten losses towards five targets, and prints log10 of the exact W2² at their ends.
// node examples/dist/flows.js [--seeds 3] [--rows 1000] [--picture FILE.svg]
import { runWithFlags } from './flags.js';
import { LOSSES, type Outcome, runFlow } from './flows/experiment.js';
import { CLOUD_COLOUR, type Panel, savePlot, TARGET_COLOUR } from './plot.js';
import { SHAPE_NAMES } from './shapes.js';

const PICTURED = ['linear', 'degree 5', 'max degree 5', 'max neural'];

const printRow = (cells: string[]): void =>
  console.log(`| ${cells.map((cell) => cell.padEnd(12)).join(' | ')} |`);

/** The mean, and the standard deviation where there is one. */
function summary(scores: number[]): string {
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  if (scores.length === 1) return mean.toFixed(2);
  const variance = scores.reduce((sum, score) => sum + (score - mean) ** 2, 0) / (scores.length - 1);
  return `${mean.toFixed(2)} ± ${Math.sqrt(variance).toFixed(2)}`;
}

function panelOf(title: string, { points, target, score }: Outcome): Panel {
  const layers = [
    { points: target, colour: TARGET_COLOUR },
    { points, colour: CLOUD_COLOUR },
  ];
  const extent = 1.25 * Math.max(...target.data.map(Math.abs));
  return { title, caption: score.toFixed(2), layers, extent };
}

await runWithFlags({ seeds: [3, 1], rows: [1000, 25, 10_000] }, ['picture'], ({ seeds, rows, picture }) => {
  printRow(['loss', ...SHAPE_NAMES]);
  printRow(['loss', ...SHAPE_NAMES].map(() => '-'.repeat(12)));
  const panels: Panel[][] = [];
  for (const loss of LOSSES) {
    const runs = SHAPE_NAMES.map((name) =>
      Array.from({ length: seeds }, (_, seed) => runFlow(name, loss, seed, rows)),
    );
    printRow([loss.name, ...runs.map((outcomes) => summary(outcomes.map(({ score }) => score)))]);
    if (PICTURED.includes(loss.name)) panels.push(runs.map(([first]) => panelOf(loss.name, first)));
  }
  if (picture !== undefined) savePlot(picture, panels);
});
