"""write_formats.py lz4|zstd|parquet PATH REPEATS NAME...: repeats the row-major doubles of standard input."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

kind, path, repeats, *names = sys.argv[1:]
rows = np.frombuffer(sys.stdin.buffer.read()).reshape(-1, len(names))
block = pa.table(dict(zip(names, rows.T)))

if kind == "parquet":
    writer = pq.ParquetWriter(path, block.schema)
else:
    writer = pa.ipc.new_file(path, block.schema, options=pa.ipc.IpcWriteOptions(compression=kind))
with writer:
    for _ in range(int(repeats)):
        writer.write_table(block)
