const JSON_START =
  /^\s*(?:\{\s*(?:["'}]|\w+\s*:)|\[\s*(?:[[{"]|\]\s*$|(?:-?\d[\d.]*(?:[eE][-+]?\d+)?|null|true|false|NaN|-?Infinity)\s*[,\]]))/;
const UNDECIDED = /^\s*(?:[[{]\s*(?:[\w.+-]+\s*)?)?$/;
const LONGEST_DOUBT = 2 ** 16;

/** Whether text that starts so is JSON, or nothing if it takes more to tell. A header may be `[mm],[kg]`. */
export function isJson(start: string, ended: boolean): boolean | undefined {
  if (JSON_START.test(start)) return true;
  if (!UNDECIDED.test(start) || start.length > LONGEST_DOUBT) return false;
  return ended ? start.trim() !== '' : undefined;
}
