import { expect } from 'vitest';

export const refusal = (code, message) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });
