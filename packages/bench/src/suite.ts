/** Measurements that belong together. Each is yielded as its name and its result, as soon as it is known. */
export type Suite = () => AsyncIterable<readonly [name: string, result: string]>;
