const ALWAYS = /^(?:|[-+]?nan|nat|null|n\/a|#n\/a|#na|<na>|\\n|\?)$/i;
const UNLESS_A_LABEL = /^(?:na|n\.a\.?|none|nil|missing|undefined|--?-?|[–—.]|\(null\))$/i;

/** Which trimmed cells stand for no value. A list from the user replaces the usual spellings. */
export class MissingValues {
  readonly #given: Set<string> | undefined;

  constructor(given?: readonly string[]) {
    this.#given = given && new Set(['', ...given.map((cell) => cell.trim())]);
  }

  inAnyColumn(cell: string): boolean {
    return this.#given?.has(cell) ?? ALWAYS.test(cell);
  }

  /** Among categories these may be real: NA is Namibia, and None comes before Low. */
  unlessALabel(cell: string): boolean {
    return !this.#given && UNLESS_A_LABEL.test(cell);
  }

  has(cell: string): boolean {
    return this.inAnyColumn(cell) || this.unlessALabel(cell);
  }
}
