import { deflateSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';
import { chunked, failure, utf8 } from './helpers.js';

const bytesOf = (text: string) => Buffer.from(text, 'latin1');

it.each([
  ['bzip2', 'BZh91AY&SY\x8e\x01'],
  ['xz', '\xfd7zXZ\0\0\x04'],
  ['LZ4', '\x04\x22\x4d\x18\x64\x40'],
  ['zlib', deflateSync('a\n1\n').toString('latin1')],
  ['7z', '7z\xbc\xaf\x27\x1c\0\x04'],
  ['tar', `${'rows.csv'.padEnd(257, '\0')}ustar\x0000`],
  ['tar', `${'rows.csv'.padEnd(257, '\0')}ustar  \0`],
  ['ORC', 'ORC\n\x0b\n\x03\0\0\0'],
  ['ORC', 'ORC\x11\0\0\n\x06'],
  ['Avro', 'Obj\x01\x04\x14avro.codec'],
  ['HDF5', '\x89HDF\r\n\x1a\n\0'],
  ['pickle', '\x80\x05\x95\x10\0\0'],
  ['SQLite', 'SQLite format 3\0\x10\0'],
  ['PDF', '%PDF-1.7\n1 0 obj\n'],
  ['HTML', '\n\n<!DOCTYPE html>\n<html lang="en">\n'],
  ['SAS', `${'\0'.repeat(12)}\xc2\xea\x81\x60\xb3`],
  ['SPSS', '$FL2@(#) IBM SPSS STATISTICS'],
  ['Stata', '<stata_dta><header><release>118'],
  ['Stata', 'r\x02\x01\0\x02\0'],
  ['R data', 'X\n\0\0\0\x03\0\x04'],
  ['UTF-32', '\xff\xfe\0\0a\0\0\0\n\0\0\0'],
  ['UTF-32', '\0\0\0a\0\0\0\n'],
  ['Git LFS', 'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n'],
  ['multipart', '--x7\r\nContent-Disposition: form-data; name="file"\r\n\r\na\n1\n\r\n--x7--\r\n'],
  ['binary data', '\x12\x99\0\x07'],
])('refuses %s by name, however it comes', async (name, start) => {
  const bytes = bytesOf(start);
  const refusal = failure(
    'invalid-input',
    new RegExp(`^the input is .*${name}.*, which is not supported; \\w`),
  );
  for (const source of [bytes, chunked(bytes, [1]), gzipSync(bytes)])
    await expect(readFrame(source)).rejects.toMatchObject(refusal);
  await expect(readFrame(chunked(bytes, [1]), { live: true })).rejects.toMatchObject(refusal);
});

it.each([
  'ORC',
  'ORCID',
  'BZh9',
  'PARENT',
  'PK',
  'P*',
  'X',
  'Obj',
  'CDF',
  'version',
  '<table_id>',
  'mallard_DUCKS',
])('reads a table whose header starts with %s', async (name) => {
  const { columns } = await readFrame(utf8(`${name}\n1.5\n2.5\n`));
  expect(columns).toEqual([{ kind: 'number', name, values: Float64Array.of(1.5, 2.5) }]);
});
