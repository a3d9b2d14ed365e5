import { KernelModule } from '@mongeflow/base/internal';
import wasm from './generated/circular.js';

type Address = number;

/** The exports of `assembly/circular.kernels.ts`, where each is described. */
interface CircularKernels {
  bend(values: Address, lengths: Address, count: number, reach: number): number;
  dividePulls(pulls: Address, values: Address, count: number, reach: number, scale: number): number;
}

const circularKernels = new KernelModule<CircularKernels>(wasm);

/** Runs a kernel on copies of two equally long arrays, and copies the first back. */
export function runOnPair(
  changed: Float64Array,
  read: Float64Array,
  run: (kernels: CircularKernels, changed: Address, read: Address) => number,
): number {
  return circularKernels.borrow((space) => {
    const { length } = changed;
    const first = space.allocate(16 * (length + 1));
    const memory = space.f64(first, 2 * (length + 1));
    memory.set(changed);
    memory.set(read, length + 1);
    const result = run(space.kernels, first, first + 8 * (length + 1));
    changed.set(memory.subarray(0, length));
    return result;
  });
}
