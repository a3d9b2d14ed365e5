import type { Notice } from '@mongeflow/base';
import { withFlagNames } from '../flag-names.js';
import type { SetupFlags } from './setup.js';

const OTHER_REFERENCE = 'use a longer, rolling or same-period reference';

/** The flag that sets the reference's length, where only one does. `--earlier` gives as much as a window. */
function lengthFlag({ model, reference, referenceRows, rolling, earlier }: SetupFlags): string | undefined {
  if (rolling === undefined && earlier === undefined) return referenceRows ? '--reference-rows' : undefined;
  if ((model ?? reference ?? referenceRows) !== undefined) return undefined;
  return rolling === undefined ? '--window' : '--rolling';
}

/** The detector does not know where its reference comes from. This makes its advice fit the flags in use. */
export function adviceFor({ code, message }: Notice, flags: SetupFlags): string {
  const flag = lengthFlag(flags);
  const raise = flag && `raise ${flag}`;
  // Users' names come before the advice, and may spell it.
  const replaceLast = (old: string, advice: string): string => {
    const at = message.lastIndexOf(old);
    return at < 0 ? message : message.slice(0, at) + advice + message.slice(at + old.length);
  };
  switch (code) {
    case 'trending-reference': {
      const others = (flags.rolling ?? flags.earlier) === undefined ? ', try --rolling or --earlier' : '';
      return replaceLast(OTHER_REFERENCE, (raise ?? 'use a longer reference') + others);
    }
    case 'short-reference':
      return raise ? replaceLast('give it', `${raise} to give it`) : message;
    case 'short-window':
      return replaceLast('compare more at a time', 'raise --window');
    case 'constant-column-moved':
      return flags.label === undefined ? message : `${message}; if it also marks faults, --exclude it`;
    default:
      return message;
  }
}

/** Words notices as `monitor` does, for the packages that emit records themselves. */
export function wordingFor(flags: SetupFlags): (notice: Notice) => Notice {
  return (notice) => withFlagNames({ code: notice.code, message: adviceFor(notice, flags) });
}
