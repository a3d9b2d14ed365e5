// The smallest whole pipeline: the first 5,000 flights of a day against the first 1,000.
import { readBatches, readSamples } from '@mongeflow/arrow-io/node';
import { toSamples } from '@mongeflow/arrow-io/rx';
import { trackWasserstein } from '@mongeflow/core-lp/rx';
import { trackMaxGsw } from '@mongeflow/gsw/rx';
import { against, estimates, windows } from '@mongeflow/pipeline';
import { trackSliced } from '@mongeflow/radon-slicing/rx';
import { takeWhile } from 'rxjs';
import { dataset } from './datasets.js';

const flights = dataset('flights-200k.arrow');
const columns = ['delay', 'distance'];

const { data, dims } = await readSamples(flights, { columns });
const reference = { data: data.subarray(0, 1000 * dims), dims };

readBatches(flights)
  .pipe(
    toSamples({ columns }),
    windows({ size: 1000, hop: 100 }),
    against(reference),
    estimates({ exact: trackWasserstein(), sliced: trackSliced({ slices: 128 }), maxGsw: trackMaxGsw() }),
    takeWhile(({ rows }) => rows[1] <= 5000),
  )
  .subscribe(({ rows, estimates }) => console.log(rows, estimates.sliced.distance));
