import { type Comparison, MongeflowError } from '@mongeflow/base';
import { invalidOption } from '@mongeflow/base/internal';
import { defer, finalize, map, type OperatorFunction, Subject } from 'rxjs';

/** `track...` operators, by the names that their results get. */
export type Trackers<Results> = {
  readonly [Name in keyof Results]: OperatorFunction<Comparison, Results[Name]>;
};

/** Turns an operator that answers each input at once into a function. */
function asStep<Result>(
  name: string,
  operator: OperatorFunction<Comparison, Result>,
): { step(comparison: Comparison): Result; close(): void } {
  const input = new Subject<Comparison>();
  const results: Result[] = [];
  const errors: unknown[] = [];
  const subscription = operator(input).subscribe({
    next: (result) => results.push(result),
    error: (error: unknown) => errors.push(error),
  });
  return {
    step(comparison) {
      input.next(comparison);
      if (errors.length > 0) throw errors[0];
      if (results.length === 1) return results.pop() as Result;
      throw new MongeflowError(
        'invalid-option',
        `estimate "${name}" gave ${results.length} results for rows ${comparison.rows.join(' to ')}; expected one, at once`,
      );
    },
    close: () => subscription.unsubscribe(),
  };
}

/** Runs the trackers on each item's comparison. Items without one pass in their turn. */
export function attachEstimates<Item, Results>(
  trackers: Trackers<Results>,
  comparisonOf: (item: Item) => Comparison | undefined,
): OperatorFunction<Item, { readonly item: Item; readonly results?: Results }> {
  if (typeof trackers !== 'object' || trackers === null) {
    throw invalidOption('the argument of estimates', trackers, 'an object such as { sliced: trackSliced() }');
  }
  const operators = Object.entries<OperatorFunction<Comparison, unknown>>(trackers);
  for (const [name, operator] of operators) {
    if (typeof operator !== 'function') throw invalidOption(`estimate "${name}"`, operator, 'an operator');
  }
  return (source) =>
    defer(() => {
      const running = operators.map(([name, operator]) => ({ name, ...asStep(name, operator) }));
      return source.pipe(
        map((item) => {
          const comparison = comparisonOf(item);
          if (comparison === undefined) return { item };
          const results = Object.fromEntries(running.map(({ name, step }) => [name, step(comparison)]));
          return { item, results: results as Results };
        }),
        finalize(() => running.forEach(({ close }) => close())),
      );
    });
}
