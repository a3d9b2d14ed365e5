import type { Notice } from '@mongeflow/base';
import { card, type Child, html } from '../dom.js';
import { keyName } from '../text.js';

export function noticeCard(notices: readonly (Notice & { readonly key?: string })[]): Child {
  const items = notices.map(({ code, key, message }) =>
    html(
      'li',
      '',
      html('span', 'kind', code),
      ' ',
      key !== undefined && html('b', '', `${keyName(key)}: `),
      message,
    ),
  );
  return items.length > 0 && card('Notices', html('ul', 'notices', items));
}
