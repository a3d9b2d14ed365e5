import { html } from './dom.js';
import { colour } from './theme.js';

const STOPS = ['heat-0', 'heat-1', 'heat-2', 'heat-3'];

function channelsOf(name: string): number[] {
  const digits = colour(name).slice(1);
  const width = digits.length / 3;
  return [0, 1, 2].map((k) => parseInt(digits.slice(k * width, (k + 1) * width).repeat(3 - width), 16));
}

/** Paints a pixel for each level, from 0 to 1, row by row. A negative level is left clear. */
export function paintHeat(canvas: HTMLCanvasElement, width: number, levels: ArrayLike<number>): void {
  const stops = STOPS.map(channelsOf);
  const image = new ImageData(width, levels.length / width);
  for (let pixel = 0; pixel < levels.length; pixel++) {
    if (!(levels[pixel] >= 0)) continue;
    const along = Math.min(1, levels[pixel]) * (stops.length - 1);
    const stop = Math.min(stops.length - 2, Math.floor(along));
    for (let channel = 0; channel < 3; channel++) {
      const from = stops[stop][channel];
      image.data[4 * pixel + channel] = from + (along - stop) * (stops[stop + 1][channel] - from);
    }
    image.data[4 * pixel + 3] = 255;
  }
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

export const heatLegend = (low: string, high: string): HTMLElement =>
  html('span', 'legend-item', low, html('i', 'ramp'), high);
