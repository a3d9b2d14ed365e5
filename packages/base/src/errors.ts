/** What kind of thing was wrong, for programs to branch on. The message is for people. */
export type ErrorCode =
  | 'invalid-samples'
  | 'invalid-weights'
  | 'invalid-cost'
  | 'infeasible'
  | 'invalid-option'
  | 'invalid-input'
  | 'empty-samples'
  | 'non-finite'
  | 'dimension-mismatch'
  | 'unknown-column'
  | 'unsupported-column'
  | 'missing-value'
  | 'unreadable-file'
  | 'unwritable-file'
  | 'too-large'
  | 'out-of-range'
  | 'queue-overflow'
  | 'thread-failed'
  | 'broker-failure'
  | 'damaged-state'
  | 'newer-format'
  | 'other-settings';

/** Thrown for bad input. The message says what was found, where, and what was expected. */
export class MongeflowError extends Error {
  override readonly name = 'MongeflowError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Something that a user should know, but that does not stop the work. */
export interface Notice {
  readonly code: string;
  readonly message: string;
}

/** A short description of any value, for the "found" part of a message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string')
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (typeof value === 'bigint') return `the bigint ${value}`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  if (ArrayBuffer.isView(value)) return `a ${value.constructor.name}`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
