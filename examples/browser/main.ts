// Joins the page's controls to the scene.
import { SHAPE_NAMES, type ShapeName } from '../src/shapes.js';
import { DISTANCES } from './distances.js';
import { draw, pointerAt } from './draw.js';
import { type Point, Scene, type Side } from './scene.js';

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-0.1, 0],
  ArrowRight: [0.1, 0],
  ArrowUp: [0, 0.1],
  ArrowDown: [0, -0.1],
};

const find = <Found extends HTMLElement>(selector: string): Found =>
  document.querySelector(selector) as Found;

function menu(selector: string, names: string[], chosen: string): HTMLSelectElement {
  const select = find<HTMLSelectElement>(selector);
  select.append(...names.map((name) => new Option(name, name, false, name === chosen)));
  return select;
}

const canvas = find<HTMLCanvasElement>('canvas');
const showPlan = find<HTMLInputElement>('#plan');
const distances = menu('#distance', Object.keys(DISTANCES), 'exact');
const shapes = {
  source: menu('#source', SHAPE_NAMES, 'circle'),
  target: menu('#target', SHAPE_NAMES, 'Swiss roll'),
};
const shapeOf = (side: Side): ShapeName => shapes[side].value as ShapeName;
const scene = new Scene(shapeOf('source'), shapeOf('target'), DISTANCES[distances.value]);

let isPlaying = false;
let isFrameDue = false;
let drag: { side: Side; last: Point } | undefined;

function setPlaying(playing: boolean): void {
  isPlaying = playing;
  find('#play').textContent = playing ? 'Pause' : 'Play';
  if (playing) refresh();
}

function showFrame(): void {
  const started = performance.now();
  // A source that is being held does not flow away from the pointer.
  const snapshot = scene.measure(isPlaying && drag?.side !== 'source');
  find('#time').textContent = `${(performance.now() - started).toFixed(1)} ms`;
  find('#chosen').textContent = snapshot.chosen.toFixed(3);
  find('#exact').textContent = snapshot.exact.toFixed(3);
  find('#step').textContent = String(snapshot.step);
  find('#error').textContent = '';
  draw(canvas, snapshot, showPlan.checked);
}

/** However many changes come before the next frame, they are computed once. */
function refresh(): void {
  if (isFrameDue) return;
  isFrameDue = true;
  requestAnimationFrame(() => {
    isFrameDue = false;
    try {
      showFrame();
    } catch (error) {
      setPlaying(false);
      find('#error').textContent = String(error);
    }
    if (isPlaying) refresh();
  });
}

for (const side of ['source', 'target'] as const) {
  shapes[side].addEventListener('change', () => scene.setShape(side, shapeOf(side)));
}
distances.addEventListener('change', () => scene.setDistance(DISTANCES[distances.value]));
find('form').addEventListener('change', refresh);
find('#play').addEventListener('click', () => setPlaying(!isPlaying));
find('#restart').addEventListener('click', () => {
  scene.setShape('source', shapeOf('source'));
  refresh();
});

canvas.addEventListener('pointerdown', (event) => {
  const last = pointerAt(canvas, event);
  drag = { side: scene.sideNearest(last), last };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener('pointermove', (event) => {
  if (!drag) return;
  const now = pointerAt(canvas, event);
  scene.move(drag.side, [now[0] - drag.last[0], now[1] - drag.last[1]]);
  drag.last = now;
  refresh();
});
canvas.addEventListener('lostpointercapture', () => (drag = undefined));
canvas.addEventListener('keydown', (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === ' ') setPlaying(!isPlaying);
  else if (event.key in ARROWS) scene.move(event.shiftKey ? 'source' : 'target', ARROWS[event.key]);
  else return;
  event.preventDefault();
  refresh();
});

new ResizeObserver(refresh).observe(canvas);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', refresh);
