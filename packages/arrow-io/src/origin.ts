const origins = new WeakMap<object, string>();

/** Remembers where a batch was read, so that later stages can name the file in their messages. */
export function setOrigin(batch: object, name: string): void {
  origins.set(batch, name);
}

export const originOf = (batch: object): string => origins.get(batch) ?? 'the input';
