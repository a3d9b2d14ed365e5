import type { WindowPlace } from './estimator.js';

/** The fields that say where a window lies, and no others. */
export function placeOf({ key, rows, time, partial, dropped }: WindowPlace): WindowPlace {
  return {
    ...(key !== undefined && { key }),
    rows,
    ...(time && { time }),
    ...(partial && { partial }),
    ...(dropped ? { dropped } : {}),
  };
}
