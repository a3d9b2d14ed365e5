// Brings the root's package.json, and each package's licence, into step with the packages.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publishedPackages, readManifest, ROOT, rootFields } from './workspace.js';

const packages = publishedPackages();
const manifest = { ...readManifest(ROOT), ...rootFields(packages) };
writeFileSync(join(ROOT, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
for (const { folder } of packages) copyFileSync(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'));
