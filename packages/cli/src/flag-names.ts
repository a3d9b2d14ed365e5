import type { Notice } from '@mongeflow/base';

/** How the libraries' messages speak of their options, and how a user of the command would. */
const FLAG_WORDING: Record<string, string> = {
  falseAlarmEvery: '--false-alarm-every',
  minEffect: '--min-effect',
  rebaselineAt: '--rebaseline-at',
  rebaselineAfter: '--rebaseline-after',
  maxKeys: '--max-keys',
  timeUnit: '--time-unit',
  'a time unit': '--time-unit',
  'expected a token': 'expected --token or MONGEFLOW_TOKEN',
  'more lateness': 'more --lateness',
  'less lateness': 'less --lateness',
  'a longer, rolling or same-period reference': 'a longer reference',
  'take them as independent': 'add --independent',
  'among the columns': 'in --columns',
  'rows of further keys': 'rows of keys beyond --max-keys',
};
// Quoted text is matched first, so that users' names stay as they are.
const MENTION = new RegExp(`"(?:[^"\\\\]|\\\\.)*"|\\b(?:${Object.keys(FLAG_WORDING).join('|')})\\b`, 'g');

/** The readers name both, as in `the option skipLines (--skip-lines)`. */
const OPTION_AND_FLAG = /(?:^|the option )\w+ \((--[a-z -]+)\)/g;

/** Options that are plain words, and so are known only as the subject of a complaint. */
const SUBJECT =
  /^(size|hop|alpha|lateness|rolling|earlier|period|slices|seed|p|columns|separator)(?= (?:is|names) )/;

/** Rewords a library's error or notice so that it names flags. */
export function withFlagNames({ code, message }: Notice): Notice {
  const reworded = message
    .replace(OPTION_AND_FLAG, '$1')
    .replace(MENTION, (mention) => FLAG_WORDING[mention] ?? mention);
  if (code !== 'invalid-option') return { code, message: reworded };
  return { code, message: reworded.replace(SUBJECT, (name) => `--${name === 'size' ? 'window' : name}`) };
}
