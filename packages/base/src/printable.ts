const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

const spelt = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Spells out control characters, which could otherwise move the cursor or reorder a line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spelt);
}

/** As {@link printable}, but line feeds stay. JSON keeps its meaning, since it spells characters the same way. */
export function printableLines(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? character : spelt(character)));
}
