import { useEffect, useRef, useState } from 'react';
import { ApiError } from '../../shared/api';
import {
  isOneOf,
  isTrailer,
  naturalOrder,
  SUBTITLE_TYPES,
  subtitlesOf,
  VIDEO_TYPES,
} from './files';
import { upload, type Progress } from './upload';

export type Uploads = ReturnType<typeof useUploads>;

/** Keeps the chosen videos in order with their subtitles, and uploads them. */
export function useUploads({ single }: { single: boolean }) {
  const [videos, setVideos] = useState<File[]>([]);
  const [subtitles, setSubtitles] = useState<File[]>([]);
  const [encoding, setEncoding] = useState<string>();
  const [lastChosen, setLastChosen] = useState<File[]>([]);
  const [progress, setProgress] = useState(new Map<File, Progress & { error?: unknown }>());
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  function add(files: File[]) {
    const merged = (earlier: File[], types: string[]) => [
      ...earlier.filter((file) => !files.some(({ name }) => name === file.name)),
      ...files.filter(isOneOf(types)),
    ];
    const all = merged(videos, VIDEO_TYPES);
    const order = (a: File, b: File) =>
      Number(isTrailer(b)) - Number(isTrailer(a)) || naturalOrder(a, b);
    setVideos(single ? all.slice(-1) : all.sort(order));
    setSubtitles(merged(subtitles, SUBTITLE_TYPES));
    setLastChosen(files);
  }

  async function sendOne(video: File, signal: AbortSignal) {
    const report = (update: Progress & { error?: unknown }) =>
      setProgress((all) => new Map(all).set(video, update));
    try {
      const { id } = await upload(video, { onProgress: report, signal });
      const tracks = subtitlesOf(video, subtitles).map(async ({ file, language }) => ({
        language,
        uploadId: (await upload(file, { signal, encoding })).id,
      }));
      const subtitleUploads = tracks.length > 0 ? await Promise.all(tracks) : undefined;
      report({ stage: 'DONE', share: 1 });
      return { uploadId: id, subtitleUploads };
    } catch (error) {
      report({ stage: 'FAILED', share: 0, error });
      throw error;
    }
  }

  /**
   * Uploads the files, and returns each video's upload ids in order. A second call sends only what
   * is missing.
   */
  async function send() {
    if (videos.length === 0) throw new ApiError({ code: 'NO_FILE' });
    running.current = new AbortController();
    const { signal } = running.current;
    const media = [];
    for (const video of videos) media.push(await sendOne(video, signal));
    return media;
  }

  const used = videos.flatMap((video) => [
    video,
    ...subtitlesOf(video, subtitles).map(({ file }) => file),
  ]);
  const passedOver = lastChosen.filter((file) => !used.includes(file));
  const reorder = (files: File[]) => {
    setVideos(files);
    setLastChosen([]);
  };
  return {
    single,
    videos,
    subtitles,
    encoding,
    setEncoding,
    passedOver,
    progress,
    add,
    reorder,
    send,
  };
}
