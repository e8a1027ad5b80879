// The server knows an upload by the file's hash and size, and answers with the parts that it lacks.
// So resuming, after a failure or a reload, is simply beginning again.

import pMap from 'p-map';
import pRetry from 'p-retry';
import { ApiError, dataOf, type Schemas } from '../../shared/api';
import { byId, client } from '../api';
import type { HashMessage } from './hash.worker';

export interface Progress {
  stage: 'HASHING' | 'SENDING' | 'DONE' | 'FAILED';
  /** The finished fraction of the stage, from 0 to 1. */
  share: number;
}

type OnBytes = (bytes: number) => void;

const PARALLEL_PARTS = 4;
/** Each attempt asks the server for newly signed URLs. */
const RETRIES = 3;

const hashes = new WeakMap<File, string>();

function hashOf(file: File, onBytes: OnBytes, signal: AbortSignal) {
  const worker = new Worker(new URL('./hash.worker.ts', import.meta.url), { type: 'module' });
  return new Promise<string>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error('Aborted')));
    worker.onerror = () => reject(new ApiError({ code: 'NETWORK' }));
    worker.onmessage = ({ data }: MessageEvent<HashMessage>) => {
      if ('hashedBytes' in data) onBytes(data.hashedBytes);
      else if ('hash' in data) resolve(data.hash);
      else reject(new ApiError({ code: 'FILE_GONE' }));
    };
    worker.postMessage(file);
  }).finally(() => worker.terminate());
}

/** Uploads one part with `XMLHttpRequest`, because `fetch` cannot report upload progress. */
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
  const report = () => {
    const unsentBytes = [...unsent.values()].reduce((sum, bytes) => sum + bytes, 0);
    onBytes(file.size - unsentBytes);
  };
  report();

  const failures: unknown[] = [];
  const sendPart = async (part: Schemas['MissingPart']) => {
    if (failures.length > 0) return;
    const body = file.slice(part.offsetBytes, part.offsetBytes + part.sizeBytes);
    const onPartBytes = (bytes: number) => {
      unsent.set(part, part.sizeBytes - bytes);
      report();
    };
    // A failure is thrown only after the parts in flight have arrived, so a retry does not resend them.
    await put(part.url, body, onPartBytes, signal).catch((error: unknown) => failures.push(error));
  };
  await pMap(parts, sendPart, { concurrency: PARALLEL_PARTS, signal });
  if (failures.length > 0) throw failures[0];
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
  const reportStage = (stage: Progress['stage']) => (bytes: number) =>
    onProgress?.({ stage, share: bytes / file.size });
  if (file.size === 0) throw new ApiError({ code: 'FILE_EMPTY' });
  const sha256 = hashes.get(file) ?? (await hashOf(file, reportStage('HASHING'), signal));
  hashes.set(file, sha256);

  const attempt = async () => {
    const body = { sizeBytes: file.size, sha256, encoding };
    const { id, parts } = await dataOf(client.POST('/v1/admin/uploads', { body, signal }));
    await sendParts(file, parts, reportStage('SENDING'), signal);
    return dataOf(
      client.POST('/v1/admin/uploads/{id}/complete', { ...byId(id), body: {}, signal }),
    );
  };
  return pRetry(attempt, {
    retries: RETRIES,
    shouldRetry: ({ error }) => error instanceof ApiError && error.isTransient,
    signal,
  });
}
