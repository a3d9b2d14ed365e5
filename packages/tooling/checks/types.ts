import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { publishedPackages, ROOT } from '../src/workspace.js';
import { ENTRIES } from './installed.js';
import { readmeExample, run } from './support.js';

const MISUSE = `
import { wasserstein } from 'mongeflow/core-lp';
import { trackSliced } from 'mongeflow/radon-slicing/rx';
// @ts-expect-error
const distance: string = wasserstein([0], [1]).distance;
// @ts-expect-error
trackSliced({ slices: 'many' });
`;

const MODULES = { nodenext: 'nodenext', bundler: 'preserve' };

/** Compiles every entry's declarations, the READMEs' examples, and misuse that only real types refuse. */
export function checkTypes(project: string, resolution: keyof typeof MODULES): void {
  it(`has strict types under ${resolution} resolution, without skipLibCheck`, async () => {
    const sources = [
      ENTRIES.map((entry, k) => `export * as entry${k} from '${entry}';`).join('\n') + MISUSE,
      ...publishedPackages()
        .map(({ folder }) => readmeExample(folder))
        .filter(({ language }) => language === 'ts')
        .map(({ code }) => code.replaceAll('@mongeflow/', 'mongeflow/')),
    ];
    const files = sources.map((source, k) => {
      writeFileSync(join(project, `${resolution}-${k}.ts`), source);
      return `${resolution}-${k}.ts`;
    });
    const tsc = ['node', join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict'];
    const target = ['--target', 'es2022', '--types', 'node', '--skipDefaultLibCheck'];
    const modules = ['--module', MODULES[resolution], '--moduleResolution', resolution];
    expect(await run(project, [...tsc, ...target, ...modules, ...files])).toBe('');
  });
}
