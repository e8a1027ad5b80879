// The server knows an upload by the file's hash and size, and answers with the parts that it lacks.
// So resuming, after a failure or a reload, is simply beginning again.

import { ApiError, dataOf, type Schemas } from '../../shared/api';
import { at, client } from '../api';
import type { HashNews } from './hash.worker';

export interface Progress {
  stage: 'HASHING' | 'SENDING' | 'DONE' | 'FAILED';
  /** Of the stage, from 0 to 1. */
  share: number;
}

type OnBytes = (bytes: number) => void;

const PARALLEL_PARTS = 4;
/** Each round asks for fresh addresses. */
const ROUNDS = 4;

const hashes = new WeakMap<File, string>();

function hashOf(file: File, onBytes: OnBytes, signal: AbortSignal) {
  const worker = new Worker(new URL('./hash.worker.ts', import.meta.url), { type: 'module' });
  return new Promise<string>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error('Aborted')));
    worker.onerror = () => reject(new ApiError({ code: 'NETWORK' }));
    worker.onmessage = ({ data }: MessageEvent<HashNews>) => {
      if ('hashedBytes' in data) onBytes(data.hashedBytes);
      else if ('hash' in data) resolve(data.hash);
      else reject(new ApiError({ code: 'FILE_GONE' }));
    };
    worker.postMessage(file);
  }).finally(() => worker.terminate());
}

/** `fetch` cannot tell how much of a body it has sent. */
function put(url: string, body: Blob, onBytes: OnBytes, signal: AbortSignal) {
  return new Promise<void>((resolve, reject) => {
    const request = new XMLHttpRequest();
    signal.addEventListener('abort', () => request.abort());
    request.upload.onprogress = ({ loaded }) => onBytes(loaded);
    request.onloadend = () =>
      request.status === 200 ? resolve() : reject(new ApiError({ code: 'UPLOAD_BROKEN' }));
    request.open('PUT', url);
    request.send(body);
  });
}

async function sendParts(
  file: File,
  parts: Schemas['MissingPart'][],
  onBytes: OnBytes,
  signal: AbortSignal,
) {
  const unsent = new Map(parts.map((part) => [part, part.sizeBytes]));
  const report = () => onBytes([...unsent.values()].reduce((sent, left) => sent - left, file.size));
  report();
  // The lanes share one iterator, so each takes the next part when it is free.
  const waiting = parts.values();
  const lane = async () => {
    for (const part of waiting) {
      signal.throwIfAborted();
      const body = file.slice(part.offsetBytes, part.offsetBytes + part.sizeBytes);
      const onPartBytes = (bytes: number) => {
        unsent.set(part, part.sizeBytes - bytes);
        report();
      };
      await put(part.url, body, onPartBytes, signal);
    }
  };
  const lanes = Array.from({ length: PARALLEL_PARTS }, lane);
  // Parts that are under way arrive first, so that the next round does not send them again.
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}

interface UploadOptions {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
  /** The encoding of a subtitle file that is not in Unicode. */
  encoding?: string;
}

export async function upload(
  file: File,
  { onProgress, signal = new AbortController().signal, encoding }: UploadOptions = {},
): Promise<Schemas['Upload']> {
  const during = (stage: Progress['stage']) => (bytes: number) =>
    onProgress?.({ stage, share: bytes / file.size });
  if (file.size === 0) throw new ApiError({ code: 'FILE_EMPTY' });
  const sha256 = hashes.get(file) ?? (await hashOf(file, during('HASHING'), signal));
  hashes.set(file, sha256);

  for (let round = 1; ; round++) {
    try {
      const body = { sizeBytes: file.size, sha256, encoding };
      const { id, parts } = await dataOf(client.POST('/v1/admin/uploads', { body, signal }));
      await sendParts(file, parts, during('SENDING'), signal);
      return await dataOf(
        client.POST('/v1/admin/uploads/{id}/complete', { ...at(id), body: {}, signal }),
      );
    } catch (error) {
      signal.throwIfAborted();
      if (round === ROUNDS || !(error instanceof ApiError && error.isTransient)) throw error;
      await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** round));
    }
  }
}
