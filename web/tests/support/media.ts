import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, type Locator } from '@playwright/test';

/** Makes a small clip that is long enough for a busy machine to see it play before it ends. */
export async function makeClip(path: string, colour: string) {
  const input = ['-f', 'lavfi', '-i', `color=${colour}:size=180x320:rate=5:duration=30`];
  await promisify(execFile)('ffmpeg', ['-v', 'error', ...input, '-pix_fmt', 'yuv420p', path]);
  return path;
}

export async function expectToPlay(video: Locator) {
  const time = () => video.evaluate(({ currentTime }: HTMLVideoElement) => currentTime);
  await expect.poll(time, 'the video starts').toBeGreaterThan(0);
  const before = await time();
  await expect.poll(time, "the video's time advances").toBeGreaterThan(before + 0.5);
}
