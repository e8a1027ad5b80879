import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, type Locator } from '@playwright/test';

/** Makes a small clip. By default it is long enough for a busy machine to see it play before it ends. */
export async function makeClip(path: string, colour: string, seconds = 30) {
  const input = ['-f', 'lavfi', '-i', `color=${colour}:size=180x320:rate=5:duration=${seconds}`];
  await promisify(execFile)('ffmpeg', ['-v', 'error', ...input, '-pix_fmt', 'yuv420p', path]);
  return path;
}

export const timeOf = (video: Locator) =>
  video.evaluate(({ currentTime }: HTMLVideoElement) => currentTime);

export async function expectToPlay(video: Locator) {
  const time = () => timeOf(video);
  await expect.poll(time, 'the video starts').toBeGreaterThan(0);
  const before = await time();
  await expect.poll(time, "the video's time advances").toBeGreaterThan(before + 0.5);
}

export async function makePicture(path: string) {
  const input = ['-f', 'lavfi', '-i', 'color=purple:size=300x400'];
  await promisify(execFile)('ffmpeg', ['-v', 'error', ...input, '-frames:v', '1', path]);
  return path;
}
