// Far above real use. They keep a damaged length or an open quote from exhausting memory.
export const MAX_METADATA_BYTES = 64 * 2 ** 20;
export const MAX_MESSAGE_BYTES = 2 ** 31;
export const MAX_BATCH_ROWS = 2 ** 28;
export const MAX_HELD_BYTES = 2 ** 30;
export const MAX_PAGE_BYTES = 2 ** 30;
export const MAX_PAGE_VALUES = 2 ** 27;
export const MAX_NPY_HEADER_BYTES = 2 ** 20;
export const MAX_NPY_ROW_VALUES = 2 ** 24;
export const MAX_ZSTD_WINDOW_BYTES = 2 ** 27;
export const FREE_EXPANSION_BYTES = 2 ** 27;
export const MAX_EXPANSION_RATIO = 250;
export const MAX_WORKBOOK_BYTES = 2 ** 28;
export const MAX_COMPRESSION_LAYERS = 2;
export const MAX_LINE_LENGTH = 16 * 2 ** 20;
export const MAX_RECORD_LINES = 1000;
export const MAX_HELD_CELLS = 500_000;
export const MAX_COLUMNS = 100_000;

/** So much of a compressed file is expanded before any is used, since its checksum comes at the end. */
export const CHECKED_AHEAD_BYTES = 2 ** 24;

export const inMebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;
