import { MongeflowError } from '@mongeflow/base';

export function truncated(name: string, end: number, place: string): MongeflowError {
  return new MongeflowError('invalid-input', `${name} is cut short: it ends at byte ${end}, ${place}`);
}

/** Adds the file and the place to a decoder's own error, which names neither. */
export function damaged(name: string, what: string, position: number, cause: unknown): MongeflowError {
  if (cause instanceof MongeflowError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  const message = `${name} has damaged or unsupported ${what} at byte ${position}: ${reason}`;
  return new MongeflowError('invalid-input', message, { cause });
}

/** Makes a runner of one format's decoding steps, which turns whatever they throw into `damaged`. */
export const decodingOf =
  (what: string) =>
  <Result>(name: string, position: number, step: () => Result): Result => {
    try {
      return step();
    } catch (cause) {
      throw damaged(name, what, position, cause);
    }
  };
