import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';

const program =
  process.env.MONGEFLOW_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);

let browser: Browser;

/** Tests that need Chromium. Without it they are skipped aloud, or fail where they are required. */
export function describeInBrowser(name: string, tests: () => void): void {
  if (program) {
    return void describe(name, () => {
      beforeAll(async () => {
        browser = await chromium.launch({
          executablePath: program,
          args: ['--disable-gpu', '--disable-quic'],
        });
      }, 60_000);
      afterAll(() => browser?.close(), 60_000);
      tests();
    });
  }
  if (process.env.MONGEFLOW_REQUIRE_CHROMIUM) {
    return it(name, () => {
      throw new Error('Chromium is not installed, and MONGEFLOW_REQUIRE_CHROMIUM is set');
    });
  }
  process.stderr.write(`Skipped "${name}": Chromium is not on PATH or in MONGEFLOW_CHROMIUM.\n`);
  describe.skip(name, tests);
}

/** The test fails if the page throws, breaks its policy or asks for anything but its events. */
export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error.stack)));
  page.on('console', (message) => /Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => {
    if (request.url() !== url && !request.url().startsWith(new URL('events', url).href))
      faults.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  }, 60_000);
  await page.goto(url);
  return page;
}

export function openFile(html: string, options?: BrowserContextOptions): Promise<Page> {
  const folder = mkdtempSync(join(tmpdir(), 'mongeflow-page-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'report.html'), html);
  return visit(pathToFileURL(join(folder, 'report.html')).href, options);
}

/** Waits until an element's text holds or matches what is wanted. */
export function shows(page: Page, selector: string, wanted: string | RegExp): Promise<void> {
  const text = async () => (await page.locator(selector).allTextContents()).join('\n');
  return expect.poll(text, { timeout: 40_000, interval: 25 }).toMatch(wanted);
}
