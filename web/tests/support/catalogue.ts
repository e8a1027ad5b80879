// These helpers fill a stack through the API, so that a test's browser does only what is under test.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import type { Stack } from './stack.ts';

interface Part {
  url: string;
  offsetBytes: number;
  sizeBytes: number;
}

/** Uploads a file, or some bytes, and returns the upload's id. */
export async function upload(stack: Stack, content: string | Buffer<ArrayBuffer>) {
  const bytes = typeof content === 'string' ? await readFile(content) : content;
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  const declared = { sizeBytes: bytes.length, sha256 };
  const { id, parts } = await stack.call<{ id: string; parts: Part[] }>(
    'POST',
    '/v1/admin/uploads',
    declared,
  );
  for (const { url, offsetBytes, sizeBytes } of parts) {
    await fetch(url, { method: 'PUT', body: bytes.subarray(offsetBytes, offsetBytes + sizeBytes) });
  }
  await stack.call('POST', `/v1/admin/uploads/${id}/complete`, {});
  return id;
}

/** Approves what waits for a video or a drama, and returns when it is live. */
export async function approve(stack: Stack, id: string) {
  await stack.drain();
  const { revision } = await stack.call<{ revision: number }>('GET', `/v1/admin/reviews/${id}`);
  await stack.call('POST', `/v1/admin/reviews/${id}/decision`, { approve: true, revision });
  await stack.drain();
}

export async function publishVideo(stack: Stack, id: string, fields: object) {
  await stack.call('POST', `/v1/admin/videos/${id}/submission`, fields);
  await approve(stack, id);
}

/** Publishes a drama in which every episode is the same upload. Episode 2's id is `<id>-2`. */
export async function publishDrama(
  stack: Stack,
  id: string,
  fields: object,
  uploadId: string,
  count: number,
) {
  const episodes = Array.from({ length: count }, (_, index) => ({
    episodeNumber: index + 1,
    uploadId,
  }));
  const pricing = { freeEpisodes: count, coinPrice: 0, vipIncluded: false };
  await stack.call('POST', `/v1/admin/dramas/${id}/submission`, {
    ...pricing,
    ...fields,
    episodes,
  });
  await approve(stack, id);
}

export async function rebuildFeed(stack: Stack) {
  await stack.call('POST', '/v1/admin/feed/rebuild');
  await stack.drain();
}

/** Makes a user with an account, and returns their token. */
export async function makeMember(stack: Stack, id: string, nickname: string) {
  const { token } = await stack.call<{ token: string }>('POST', `/v1/admin/users/${id}/token`, {});
  await stack.callAs(token, 'PATCH', '/v1/me', { nickname });
  return token;
}

/** Returns the tokens of whoever uses a viewer's page. */
export async function sessionOf(viewer: Page) {
  const read = () => localStorage.getItem('matinee.viewer.tokens');
  await viewer.waitForFunction(read);
  return JSON.parse((await viewer.evaluate(read)) ?? '') as { token: string; userId: string };
}

export async function grantCoins(stack: Stack, userId: string, amount: number) {
  await stack.call('POST', `/v1/admin/users/${userId}/coins`, {
    kind: 'BONUS',
    amount,
    reason: 'A gift',
  });
}
