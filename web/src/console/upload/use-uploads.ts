import { useEffect, useRef, useState } from 'react';
import { ApiError } from '../../shared/api';
import { upload, type Progress } from './upload';
import { usePlan, type PlannedEpisode, type PlanOptions } from './use-plan';

export type Uploads = ReturnType<typeof useUploads>;

/** Names a planned episode by its first file. One that only gains subtitles has no video. */
export const mainFileOf = ({ video, subtitles, cover }: PlannedEpisode) =>
  video ?? subtitles[0]?.file ?? cover ?? '';

/** Keeps the chosen files with their plan, and uploads them as it says. */
export function useUploads(options: PlanOptions) {
  const plan = usePlan(options);
  const [encoding, setEncoding] = useState<string>();
  const [progress, setProgress] = useState(new Map<string, Progress & { error?: unknown }>());
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  function fileNamed(name: string) {
    const file = plan.files.find((file) => file.name === name);
    if (!file) throw new ApiError({ code: 'FILE_GONE' });
    return file;
  }

  async function sendEpisode(episode: PlannedEpisode, signal: AbortSignal) {
    const { video, cover, subtitles } = episode;
    const report = (update: Progress & { error?: unknown }) =>
      setProgress((all) => new Map(all).set(mainFileOf(episode), update));
    const send = async (name: string, how: Parameters<typeof upload>[1] = {}) =>
      (await upload(fileNamed(name), { ...how, signal })).id;
    try {
      const uploadId = video ? await send(video, { onProgress: report }) : undefined;
      const coverUploadId = cover ? await send(cover) : undefined;
      const tracks = [];
      for (const { file, language, label } of subtitles) {
        tracks.push({ language, label, uploadId: await send(file, { encoding }) });
      }
      report({ stage: 'DONE', share: 1 });
      if (tracks.length === 0) return { uploadId, coverUploadId };
      return { uploadId, coverUploadId, subtitleUploads: tracks, keepSubtitles: !video };
    } catch (error) {
      report({ stage: 'FAILED', share: 0, error });
      throw error;
    }
  }

  /** Uploads the plan's files, unless it has a fault. A second call sends only what is missing. */
  async function send() {
    if (plan.files.length === 0) throw new ApiError({ code: 'NO_FILE' });
    const { episodes, cover, errors } = await plan.settled();
    if (errors.length > 0) throw new ApiError({ code: 'PLAN_REFUSED' });

    running.current = new AbortController();
    const { signal } = running.current;
    const sent = [];
    for (const episode of episodes) {
      sent.push({
        episodeNumber: episode.episodeNumber,
        media: await sendEpisode(episode, signal),
      });
    }
    return {
      episodes: sent,
      cover: cover ? await upload(fileNamed(cover), { signal }) : undefined,
    };
  }

  return { plan, encoding, setEncoding, progress, send };
}
