import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { RecordBatchStreamWriter, tableFromArrays } from 'apache-arrow';
import { NAMES } from './block.js';

/** Writes a new file that holds the block `repeats` times. */
export type Writer = (path: string, block: number[][], repeats: number) => void;

type Part = string | Uint8Array;

function writeRepeating(path: string, head: Part, body: Part, repeats: number, tail: Part = ''): void {
  const bytes = Buffer.from(body);
  for (const part of [head, ...Array<Buffer>(repeats).fill(bytes), tail]) appendFileSync(path, part);
}

const CSV_HEADER = `${NAMES}\n`;
const csvLines = (block: number[][]): string => `${block.join('\n')}\n`;
const jsonObjects = (block: number[][]): string[] =>
  block.map((row) => JSON.stringify(Object.fromEntries(NAMES.map((name, k) => [name, row[k]]))));
const rowMajorBytes = (block: number[][]): Uint8Array =>
  new Uint8Array(Float64Array.from(block.flat()).buffer);

const arrow: Writer = (path, block, repeats) => {
  const columns = NAMES.map((name, k) => [name, Float64Array.from(block, (row) => row[k])] as const);
  const bytes = Buffer.from(
    RecordBatchStreamWriter.writeAll(tableFromArrays(Object.fromEntries(columns))).toUint8Array(true),
  );
  // A message starts with a marker and its metadata's length, and the stream ends with a length of 0.
  const schemaEnd = 8 + bytes.readInt32LE(4);
  writeRepeating(
    path,
    bytes.subarray(0, schemaEnd),
    bytes.subarray(schemaEnd, -8),
    repeats,
    bytes.subarray(-8),
  );
};

/** One gzip member, compressed only once: a flushed run of deflate blocks can follow itself. */
const gzippedCsv: Writer = (path, block, repeats) => {
  const flushed = (text: Part): Buffer => deflateRawSync(text, { finishFlush: constants.Z_FULL_FLUSH });
  const lines = Buffer.from(csvLines(block));
  let check = crc32(CSV_HEADER);
  for (let i = 0; i < repeats; i++) check = crc32(lines, check);
  const empty = gzipSync('');
  const [header, tail] = [empty.subarray(0, 10), empty.subarray(10)];
  tail.writeUInt32LE(check, tail.length - 8);
  tail.writeUInt32LE((CSV_HEADER.length + repeats * lines.length) % 2 ** 32, tail.length - 4);
  writeRepeating(path, Buffer.concat([header, flushed(CSV_HEADER)]), flushed(lines), repeats, tail);
};

const jsonArray: Writer = (path, block, repeats) => {
  const objects = jsonObjects(block).join();
  writeRepeating(path, `[${objects}`, `,${objects}`, repeats - 1, ']');
};

const npy: Writer = (path, block, repeats) => {
  const fields = `{'descr': '<f8', 'fortran_order': False, 'shape': (${repeats * block.length}, ${NAMES.length}), }`;
  const header = `${fields.padEnd(117)}\n`;
  const head = Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}`, 'latin1');
  writeRepeating(path, head, rowMajorBytes(block), repeats);
};

export function hasPyarrow(): boolean {
  const python = process.env.PEER_PYTHON;
  return !!python && spawnSync(python, ['-c', 'import numpy, pyarrow']).status === 0;
}

function byPyarrow(format: string): Writer {
  const script = fileURLToPath(new URL('../../peers/write_formats.py', import.meta.url));
  return (path, block, repeats) =>
    execFileSync(String(process.env.PEER_PYTHON), [script, format, path, String(repeats), ...NAMES], {
      input: rowMajorBytes(block),
    });
}

export const WRITERS = {
  arrow,
  lz4: byPyarrow('lz4'),
  zstd: byPyarrow('zstd'),
  parquet: byPyarrow('parquet'),
  csv: (path, block, repeats) => writeRepeating(path, CSV_HEADER, csvLines(block), repeats),
  'csv.gz': gzippedCsv,
  jsonl: (path, block, repeats) => writeRepeating(path, '', `${jsonObjects(block).join('\n')}\n`, repeats),
  json: jsonArray,
  npy,
} satisfies Record<string, Writer>;

export const NEED_PYARROW = ['lz4', 'zstd', 'parquet'];
