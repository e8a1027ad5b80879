// The browser's own SHA-256 needs the whole file in memory, and a video may be 5 GB.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

export type HashMessage = { hashedBytes: number } | { hash: string } | { isUnreadable: true };

const CHUNK_BYTES = 4 * 1024 * 1024;
const post = (update: HashMessage) => postMessage(update);

async function hash(file: Blob) {
  const hasher = sha256.create();
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    post({ hashedBytes: start });
    hasher.update(new Uint8Array(await file.slice(start, start + CHUNK_BYTES).arrayBuffer()));
  }
  post({ hash: bytesToHex(hasher.digest()) });
}

addEventListener('message', ({ data }: MessageEvent<Blob>) => {
  hash(data).catch(() => post({ isUnreadable: true }));
});
