import type { Matrix } from '@mongeflow/base';
import { EXTENT, type Point, type Snapshot } from './scene.js';

/** Where a pointer is, in the scene's units. */
export function pointerAt(canvas: HTMLCanvasElement, { offsetX, offsetY }: PointerEvent): Point {
  const unit = canvas.clientWidth / (2 * EXTENT[0]);
  return [offsetX / unit - EXTENT[0], EXTENT[1] - offsetY / unit];
}

export function draw(canvas: HTMLCanvasElement, { source, target, plan }: Snapshot, showPlan: boolean): void {
  // Setting the size also clears the canvas.
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext('2d');
  if (!context) return;
  const unit = canvas.width / (2 * EXTENT[0]);
  const style = getComputedStyle(canvas);
  const pixelOf = ({ data }: Matrix, row: number): Point => [
    (EXTENT[0] + data[2 * row]) * unit,
    (EXTENT[1] - data[2 * row + 1]) * unit,
  ];
  const dots = (cloud: Matrix, radius: number): Path2D => {
    const path = new Path2D();
    for (let row = 0; row < cloud.rows; row++) {
      const [x, y] = pixelOf(cloud, row);
      path.moveTo(x + radius * unit, y);
      path.arc(x, y, radius * unit, 0, 2 * Math.PI);
    }
    return path;
  };

  context.lineWidth = devicePixelRatio;
  if (showPlan) {
    context.globalAlpha = 0.22;
    context.strokeStyle = style.getPropertyValue('--quiet');
    plan.xRows.forEach((row, route) => {
      context.beginPath();
      context.moveTo(...pixelOf(source, row));
      context.lineTo(...pixelOf(target, plan.yRows[route]));
      context.stroke();
    });
    context.globalAlpha = 1;
  }
  context.strokeStyle = style.getPropertyValue('--target');
  context.stroke(dots(target, 0.034));
  context.fillStyle = style.getPropertyValue('--source');
  context.fill(dots(source, 0.022));
}
