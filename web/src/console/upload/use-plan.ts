// The server reads episode numbers, trailers, covers and subtitle languages from the files' names,
// by the same rules as for `matinee upload`. Only the names are sent to it.

import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { dataOf, type Schemas } from '../../shared/api';
import { client, queryClient } from '../api';

export type Plan = Schemas['FolderPlan'];
export type PlannedEpisode = Plan['episodes'][number];

export interface PlanOptions {
  /** Whether the files are one video's, and not a drama's. */
  single?: boolean;
  /** The drama that the episodes are added to, if it exists. */
  dramaId?: string;
}

const planQuery = (body: Schemas['FolderPlanRequest']) =>
  queryOptions({
    queryKey: ['folder-plan', body],
    queryFn: () => dataOf(client.POST('/v1/admin/folder-plans', { body })),
    gcTime: 0,
  });

/** Keeps the chosen files and the numbers that the editor typed, and asks the server for their plan. */
export function usePlan({ single = false, dramaId }: PlanOptions) {
  const [files, setFiles] = useState<File[]>([]);
  const [numbers, setNumbers] = useState<Record<string, number>>({});
  const [firstEpisode, setFirstEpisode] = useState<number>();

  const names = files.map(({ name }) => name);
  // A single video has no number, so it is planned as episode 1 whatever its name.
  const chosen = single ? Object.fromEntries(names.map((name) => [name, 1])) : numbers;
  const options = planQuery({ files: names, numbers: chosen, firstEpisode, dramaId });
  const query = useQuery({
    ...options,
    enabled: files.length > 0,
    placeholderData: keepPreviousData,
  });

  function add(added: File[]) {
    const isChosenAgain = (file: File) => added.some(({ name }) => name === file.name);
    setFiles([...files.filter((file) => !isChosenAgain(file)), ...added]);
  }

  function setNumber(name: string, number: number | undefined) {
    const others = Object.fromEntries(Object.entries(numbers).filter(([other]) => other !== name));
    setNumbers(number === undefined ? others : { ...others, [name]: number });
  }

  function remove(removed: string[]) {
    setFiles(files.filter(({ name }) => !removed.includes(name)));
    setNumbers(
      Object.fromEntries(Object.entries(numbers).filter(([name]) => !removed.includes(name))),
    );
  }

  /** Returns the plan of the files as they are now. It waits if that is still on its way. */
  const settled = () => queryClient.query({ ...options, staleTime: 'static' });

  return {
    single,
    files,
    numbers,
    firstEpisode,
    query,
    add,
    remove,
    setNumber,
    setFirstEpisode,
    settled,
  };
}
