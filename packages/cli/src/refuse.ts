import { MongeflowError } from '@mongeflow/base';

/** Ends the command over its flags or arguments. */
export function refuse(message: string): never {
  throw new MongeflowError('invalid-option', message);
}
