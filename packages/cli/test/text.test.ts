import { expect, it } from 'vitest';
import { expectRefusal, file, ofType, records } from './support.js';

it.each([
  ['--encoding windows-1252', Buffer.from('é\n1\n2\n', 'latin1'), [{ name: 'é', distance: 0 }]],
  ['--separator :', 'a:b\n1:5\n2:3\n', [{ name: 'a' }, { name: 'b' }]],
  ['--decimal ,', 'a;b\n1,234;1\n2,345;2\n', [{ shift: 0 }, { shift: 0 }]],
  ['--no-header', 'x\ny\n', [{ name: 'column1' }]],
  ['--header', '7\n1\n2\n', [{ name: '7' }]],
  ['--skip-lines 1', 'title\na\n1\n2\n', [{ name: 'a' }]],
  ['--date-order dmy', 'day,a\n01/02/2024,1\n02/02/2024,2\n', [{ name: 'a' }]],
  ['--categories a', 'a\n1\n2\n', [expect.not.objectContaining({ shift: 0 })]],
  ['--missing-values -999', 'a\n1\n-999\n', [{ missing: 0.5 }]],
])('reads text with %s', async (flags, contents, columns) => {
  file('saved.csv', contents);
  expect(await records(`compare saved.csv saved.csv --method sliced ${flags}`)).toMatchObject([{ columns }]);
});

it('reads the other input like the reference', async () => {
  const [{ columns }] = await records(
    `compare ${file('a.csv', 'u,v\n1,x\n2,y\n3,z\n2,7\n')} ${file('b.csv', '3,7\n3,7\n')}`,
  );
  expect(columns).toMatchObject([
    { name: 'u', shift: 1 },
    { name: 'v', distance: 0.75 },
  ]);
});

it.each(['--columns w,v,u', '--columns w,u', '--exclude v'])(
  'names the columns of text without a header by position, with %s',
  async (flags) => {
    const [{ columns }] = await records(
      `compare ${file('named.csv', 'u,v,w\n1,10,100\n3,30,300\n')} ${file('bare.csv', '3,20,207\n3,20,207\n')} ${flags}`,
    );
    expect(Object.fromEntries(columns.map(({ name, shift }) => [name, shift]))).toMatchObject({ u: 1, w: 7 });
  },
);

it('reads a stream without a header whose times are numbers', async () => {
  const [update] = await records(
    `monitor --reference ${file('timed.csv', 't,u\n2024-01-01,1\n2024-01-02,3\n')} ${file('counted.csv', '60,5\n61,5\n')} --time t --time-unit s --window 2 --method sliced`,
  ).then((all) => ofType(all, 'update'));
  expect(update).toMatchObject({
    time: ['1970-01-01T00:01:00.000Z', '1970-01-01T00:01:01.000Z'],
    columns: [{ name: 'u', shift: 3 }],
  });
});

it('names the flag that settles a doubt', () =>
  expectRefusal(`compare ${file('days.csv', 'day,a\n01/02/2024,1\n')} days.csv`, /set --date-order to/));
