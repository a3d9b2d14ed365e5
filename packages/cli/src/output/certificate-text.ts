import type { PrintedCertificate } from '../exact-plan.js';
import { formatNumber, left, table } from './text.js';

/** Bounds keep every digit, since rounded ones would no longer be bounds. */
export function certificateLines(certificate: PrintedCertificate): string[] {
  const { method, p, optimal, cost, lowerBound, upperBound, marginalErrors, dualViolation, slackness } =
    certificate;
  return [
    `Certificate for ${method}: ${optimal ? 'proved' : 'not proved'} optimal`,
    table(
      [left('check'), left('value')],
      [
        [`cost (distance^${p})`, String(cost)],
        ['lower bound', String(lowerBound)],
        ['upper bound', String(upperBound)],
        ['marginal error of A', formatNumber(marginalErrors.x)],
        ['marginal error of B', formatNumber(marginalErrors.y)],
        ['worst dual violation', formatNumber(dualViolation)],
        ['complementary slackness', formatNumber(slackness)],
      ],
    ),
  ];
}
