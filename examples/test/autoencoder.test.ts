import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { afterAll, describe, expect, it } from 'vitest';
import { pick, readFolder, readMnist, split } from '../src/autoencoder/images.js';
import { Autoencoder } from '../src/autoencoder/model.js';

it('learns to rebuild digits, and shapes their codes only with the penalty', () => {
  const { training, heldOut } = split(readMnist(), 0);
  const scored = pick(heldOut, [...Array(400).keys()]);
  const [shaped, free] = [0.1, 0].map((penalty) => {
    const model = new Autoencoder(training, { latent: 2, penalty, seed: 0 });
    const before = model.evaluate(scored);
    model.train(60);
    return { before, after: model.evaluate(scored) };
  });
  expect(shaped.before.codes).toEqual(free.before.codes);
  // To beat the mean digit, a decoder has to use its codes.
  const means = Array.from(scored.pixels[0], (_, i) =>
    scored.pixels.reduce((sum, image) => sum + image[i] / 400, 0),
  );
  const variance =
    scored.pixels.reduce(
      (total, image) => total + means.reduce((sum, mean, i) => sum + (image[i] - mean) ** 2, 0),
      0,
    ) /
    (400 * 784);
  expect(shaped.after.pixelError).toBeLessThan(0.95 * variance);
  expect(shaped.after.pixelError).toBeLessThan(1.1 * free.after.pixelError);
  expect(shaped.after.shapeError).toBeLessThan(0.75 * shaped.before.shapeError);
  expect(shaped.after.shapeError).toBeLessThan(0.5 * free.after.shapeError);
});

describe('a folder of images', () => {
  const root = mkdtempSync(join(tmpdir(), 'autoencoder-'));
  afterAll(() => rmSync(root, { recursive: true }));

  /** Plain orange images of several sizes and kinds, and a grey one last. */
  async function folderOf(name) {
    const folder = join(root, name);
    mkdirSync(join(folder, 'person'), { recursive: true });
    for (let i = 0; i < 10; i++) {
      const create = { width: 9 + i, height: 20, channels: i % 4 ? 3 : 4, background: '#ff8000' } as const;
      await sharp({ create }).toFile(join(folder, i % 2 ? `${i}.JPG` : `person/${i}.png`));
    }
    const create = { width: 3, height: 3, channels: 3, background: '#808080' } as const;
    await sharp({ create }).toColourspace('b-w').toFile(join(folder, 'z.png'));
    for (const other of ['notes.txt', '._1.JPG']) writeFileSync(join(folder, other), 'no image');
    return folder;
  }

  it('is read as RGB squares, whatever the sizes, formats and channels', async () => {
    const { pixels } = await readFolder(await folderOf('mixed'), 4);
    expect(pixels.map(({ length }) => length)).toEqual(Array(11).fill(48));
    pixels.forEach((image, k) =>
      Array.from(image).forEach((value, i) =>
        expect(value).toBeCloseTo(k < 10 ? [1, 0.5, 0][i % 3] : 0.5, 1),
      ),
    );
  });

  it('is refused if it is missing, nearly empty or holds a broken image', async () => {
    const folder = await folderOf('broken');
    writeFileSync(join(folder, 'cut.png'), 'no image');
    await expect(readFolder(folder, 4)).rejects.toThrow(/cannot read .*cut\.png/);
    await expect(readFolder(join(folder, 'person'), 4)).rejects.toThrow(/has 5 PNG or JPEG files/);
    await expect(readFolder(join(root, 'absent'), 4)).rejects.toThrow(/expected a folder of images/);
  });

  it('is trained on and pictured by the command', async () => {
    const script = fileURLToPath(new URL('../dist/autoencoder.js', import.meta.url));
    const picture = join(root, 'picture.svg');
    const flags = ['--images', await folderOf('run'), '--side', '8', '--latent', '3', '--steps', '40'];
    const { stdout } = spawnSync(process.execPath, [script, ...flags, '--picture', picture], {
      encoding: 'utf8',
    });
    expect(stdout).toMatch(/^Training on 8 images, and scoring 3 others/);
    expect(readFileSync(picture, 'utf8').match(/<image /g)).toHaveLength(4);
  });
});
