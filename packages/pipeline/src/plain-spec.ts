import { type EstimatorSpec, MongeflowError } from '@mongeflow/base';
import { isList } from '@mongeflow/base/internal';

function holdsFunction(value: unknown): boolean {
  if (typeof value === 'function') return true;
  return (
    typeof value === 'object' && value !== null && !isList(value) && Object.values(value).some(holdsFunction)
  );
}

/** A function can be neither sent to a thread nor told apart from the one that a saved run had. */
export function requirePlainOptions(name: string, { options }: EstimatorSpec, purpose: string): void {
  const [option] = Object.entries(options).find(([, value]) => holdsFunction(value)) ?? [];
  if (option === undefined) return;
  throw new MongeflowError(
    'invalid-option',
    `option ${option} of estimate "${name}" holds a function; expected plain data with ${purpose}`,
  );
}
