import { describe, expect, it } from 'vitest';
import { csv, file, range, records, run } from './support.js';

// b is a moved by (3, 4), with its columns in the other order. Both columns have a standard deviation of 2.
const corners = [
  [0, 0],
  [0, 4],
  [4, 0],
  [4, 4],
];
file('a.csv', csv('u,v', corners));
file(
  'b.csv',
  csv(
    'v,u',
    corners.map(([u, v]) => [v + 4, u + 3]),
  ),
);

describe.concurrent('compare', () => {
  it('gives the length of a translation', async () => {
    const [{ estimates, columns }] = await records(
      'compare a.csv b.csv --scale none --method exact,max-sliced',
    );
    expect(estimates.exact.distance).toBeCloseTo(5, 12);
    expect(estimates['max-sliced'].distance).toBeCloseTo(5, 6);
    expect(columns.map(({ name }) => name)).toEqual(['u', 'v']);
  });

  it('scales by the reference, with three methods, by default', async () => {
    const [{ estimates }] = await records('compare a.csv b.csv');
    expect(Object.keys(estimates)).toEqual(['exact', 'sliced', 'max-gsw']);
    expect(estimates.exact.distance).toBeCloseTo(2.5, 12);
  });

  it.each([
    ['--columns u', 3],
    ['--exclude u', 4],
  ])('takes %s', async (flag, distance) => {
    const [{ estimates }] = await records(`compare a.csv b.csv --scale none --p 1 ${flag}`);
    expect(estimates.exact.distance).toBeCloseTo(distance, 12);
  });

  it('follows the seed', async () => {
    const runs = [1, 1, 2].map((seed) =>
      run(`compare a.csv b.csv --method sliced,gsw --slices 9 --seed ${seed}`),
    );
    const [first, again, other] = (await Promise.all(runs)).map(({ stdout }) => stdout);
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });

  it('prints a table for people', async () => {
    expect(
      (
        await run(
          'compare a.csv -',
          csv(
            'u,v',
            corners.map(([u, v]) => [u + 2, v]),
          ),
        )
      ).stdout,
    ).toMatch(/^exact +1\.000$/m);
  });

  it('subsamples what is too large for exact transport, and says so', async () => {
    file(
      'long.csv',
      csv(
        'u,v',
        range(100_001).map((i) => corners[i % 4]),
      ),
    );
    const [{ estimates }] = await records('compare a.csv long.csv --method exact');
    expect(estimates.exact.sampled).toEqual({ reference: 4, current: 100_000 });
  });

  it.each([
    ['compare a.csv nowhere.csv', /nowhere\.csv/],
    ['compare a.csv b.csv --columns w', /no column "w"/],
    ['compare a.csv b.csv --exclude w', /no column "w"/],
    [`compare a.csv ${file('narrow.csv', 'u\n1\n')}`, /narrow\.csv has no column "v"/],
    [`compare a.csv ${file('ragged.csv', 'u,v\n1,2\n3\n')}`, /ragged\.csv.*line 3/],
    [`compare a.csv ${file('empty.csv', 'u,v\n')}`, /empty\.csv has no rows/],
    ['compare a.csv b.csv --method fast', /--method.*exact/],
    ['compare a.csv b.csv --p 0.5', /--p.*at least 1/],
    ['compare - -', /both inputs/],
    ['compare a.csv', /missing required argument/],
  ])('refuses %s in one line', async (commandLine, message) => {
    const { status, stdout, stderr } = await run(commandLine);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr.trimEnd().split('\n')).toHaveLength(1);
  });
});
