// Prints the most memory that stays reachable while the given number of 1 MB batches meets a slow consumer.
import { against, consume, pull, windows } from '@mongeflow/pipeline';

function* batches() {
  for (let i = 0; i < Number(process.argv[2]); i++)
    yield { data: new Float64Array(125_000).fill(i), dims: 5 };
}

let peak = 0;
async function slowly({ rows }) {
  await new Promise((resolve) => setImmediate(resolve));
  if (rows[0] % 500_000 !== 0) return;
  // Buffers that one collection finds are freed by the time that the next ends.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  peak = Math.max(peak, heapUsed + arrayBuffers);
}

pull(batches)
  .pipe(
    windows({ size: 5000, hop: 2500 }),
    against([[0, 0, 0, 0, 0]], { scale: 'standard' }),
    consume(slowly),
  )
  .subscribe({ complete: () => console.log(String(peak)) });
