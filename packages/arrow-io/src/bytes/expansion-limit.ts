import { MongeflowError } from '@mongeflow/base';
import type { Input } from './input.js';

/** The same input, refused once its compressed parts have given more than `most` bytes together. */
export function withExpansionLimit(input: Input, most: number | undefined): Input {
  if (most === undefined) return input;
  let total = 0;
  return {
    ...input,
    onExpansion(bytes) {
      if ((total += bytes) <= most) return;
      throw new MongeflowError(
        'too-large',
        `${input.name} expands to ${total} bytes or more; expected at most ${most}`,
      );
    },
  };
}
