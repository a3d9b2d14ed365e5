import uPlot from 'uplot';
import type { Incident } from '../../history/incidents.js';
import { html, legendItem } from '../dom.js';
import { formatNumber } from '../text.js';
import { colour } from '../theme.js';
import type { Range } from '../view.js';
import type { Axis } from './axis.js';
import { type Drawing, fillBetween } from './chart.js';

const SERIES_COLOURS = 6;
const SCORE_TICKS = [0, 1, 3, 10, 30, 100, 300];

function paintIncidents(plot: uPlot, axis: Axis, incidents: readonly Incident[]): void {
  for (const { opened, ended } of incidents) {
    const start = opened ? axis.xOfRow(opened.onset) : axis.extent[0];
    plot.ctx.fillStyle = colour('band');
    fillBetween(plot, start, ended ? axis.xOfRow(ended.row) : axis.extent[1], 2);
  }
}

/** A dot on each flagged window, and a mark on the floor for each that has no verdict. */
function paintVerdicts(plot: uPlot, axis: Axis): void {
  const { ctx, bbox } = plot;
  const { min = 0, max = 0 } = plot.scales.x;
  const [first, last] = [axis.indexAt(min), axis.indexAt(max)];
  const radius = (last - first > 150 ? 1.5 : 2.5) * uPlot.pxRatio;
  let drawn = -Infinity;
  for (let k = first; k <= last; k++) {
    const { drift, score } = axis.points[k];
    if (drift === false) continue;
    ctx.fillStyle = colour(drift ? 'alarm' : 'reference');
    if (drift === null)
      fillBetween(plot, axis.startOf(k), axis.xs[k], 2, bbox.top + bbox.height - 2 * radius, 2 * radius);
    if (!drift) continue;
    const [x, y] = [plot.valToPos(axis.xs[k], 'x', true), plot.valToPos(score, 'y', true)];
    if (x - drawn < 1) continue;
    drawn = x;
    ctx.beginPath();
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
    ctx.fill();
  }
}

/** A line of one device pixel is drawn many times faster than a wider one, and suits a dense series. */
const lineWidth = ({ xs }: Axis): number => (xs.length > 300 ? 1 / uPlot.pxRatio : 1.5);

/** A lone point has no line, and needs a dot. */
const dotsIfFew: uPlot.Series.Points = { size: 4, space: 24, width: 2 };

export function scoreDrawing(axis: Axis, incidents: readonly Incident[], faults: readonly Range[]): Drawing {
  const { points } = axis;
  const hasUndecided = points.some(({ drift }) => drift === null);
  return {
    height: 150,
    series: [
      { stroke: () => colour('series-0'), width: lineWidth(axis), points: dotsIfFew },
      {
        stroke: () => colour('alarm'),
        width: 1,
        dash: [5, 4],
        points: { show: ({ data }) => data[0].length === 1 },
      },
    ],
    values: [
      points.map(({ score, drift }) => (drift === null ? null : score)),
      points.map(({ threshold }) => threshold),
    ],
    // Scores run to hundreds, while the threshold is near 3.
    scale: { distr: 4, asinh: 2, range: (_plot, _least, most) => [0, 1.3 * (most || 3)] },
    axis: {
      splits: (_plot, _axis, _least, most) =>
        SCORE_TICKS.filter((tick) => tick <= most && (tick !== 1 || most < 30)),
      filter: (_plot, ticks) => ticks,
      values: (_plot, ticks) => ticks.map(String),
    },
    under(plot) {
      paintIncidents(plot, axis, incidents);
      plot.ctx.fillStyle = colour('fault');
      for (const [start, end] of faults)
        fillBetween(
          plot,
          axis.xOfRow(start),
          axis.xOfRow(end),
          2,
          plot.bbox.top - 4 * uPlot.pxRatio,
          4 * uPlot.pxRatio,
        );
    },
    over: (plot) => paintVerdicts(plot, axis),
    readout: (k) => [
      legendItem(
        'line series-0',
        'score',
        html('b', '', points[k].drift === null ? '–' : formatNumber(points[k].score)),
      ),
      legendItem('dashed', 'threshold', html('b', '', formatNumber(points[k].threshold))),
      legendItem('dot', 'flagged'),
      legendItem('band', 'incident'),
      hasUndecided && legendItem('line reference', 'too little data'),
      faults.length > 0 && legendItem('line fault', 'labelled'),
    ],
  };
}

/** Each method has a scale of its own, since their sizes can differ a hundredfold. */
export function estimateDrawing(axis: Axis, method: number, incidents: readonly Incident[]): Drawing {
  const series = `series-${(method + 1) % SERIES_COLOURS}`;
  const distances = axis.points.map(({ distances }) => distances[method] ?? null);
  return {
    height: 64,
    series: [{ stroke: () => colour(series), width: lineWidth(axis), points: dotsIfFew }],
    values: [distances],
    scale: {
      range: (_plot, least, most) =>
        most > least ? uPlot.rangeNum(least, most, 0.1, true) : [0, 2 * most || 1],
    },
    axis: {
      space: 1,
      splits: (_plot, _axis, least, most) => [least, most],
      values: (_plot, ticks) => ticks.map((tick) => formatNumber(tick, 4)),
    },
    under: (plot) => paintIncidents(plot, axis, incidents),
    readout: (k) => legendItem(`line ${series}`, html('b', '', formatNumber(distances[k]))),
  };
}
