import { Badge, Box, Group, Paper, Progress, Select, Stack, Text } from '@mantine/core';
import { useFormat } from '../../shared/format';
import { RowControls } from '../components/RowControls';
import { errorMessage, useEnum, useT } from '../translations';
import { FileDrop } from './FileDrop';
import { subtitlesOf } from './files';
import type { Uploads } from './use-uploads';

const COLORS = { HASHING: 'gray', SENDING: 'blue', DONE: 'teal', FAILED: 'red' };

interface Props {
  uploads: Uploads;
  /** Returns the label of the file at an index, such as "Episode 2". */
  labelAt?: (index: number) => string;
}

/** Lets an editor choose videos, reorder them, and follow each upload's progress. */
export function ChosenFiles({ uploads, labelAt }: Props) {
  const { single, videos, subtitles, passedOver, progress } = uploads;
  const t = useT();
  const format = useFormat();
  const stages = useEnum('UploadStage');
  const encodings = [{ value: '', label: t('unicode') }, ...useEnum('TextEncoding').options];
  const kind = single ? 'one' : 'many';
  const isBusy = [...progress.values()].some(
    ({ stage }) => stage === 'HASHING' || stage === 'SENDING',
  );

  return (
    <Stack gap="xs">
      <FileDrop
        multiple
        disabled={isBusy}
        label={t(`upload.${kind}.label`)}
        hint={t(`upload.${kind}.hint`)}
        onFiles={uploads.add}
      />
      {passedOver.length > 0 && (
        <Text size="sm" c="dimmed" role="status">
          {t('upload.passedOver', { names: passedOver.map(({ name }) => name) })}
        </Text>
      )}
      {subtitles.length > 0 && (
        <Select
          label={t('upload.encoding')}
          data={encodings}
          value={uploads.encoding ?? ''}
          onChange={(next) => uploads.setEncoding(next || undefined)}
        />
      )}
      {videos.map((file, index) => {
        const state = progress.get(file);
        const notes = [
          `${format.number(Math.ceil(file.size / 100_000) / 10)} MB`,
          ...subtitlesOf(file, subtitles).map(({ file }) => file.name),
          state && !state.error && stages.nameOf(state.stage),
        ];
        return (
          <Paper key={file.name} withBorder px="sm" py="xs" role="group" aria-label={file.name}>
            <Group gap="sm" wrap="nowrap">
              {labelAt && <Badge color="gray">{labelAt(index)}</Badge>}
              <Box flex={1} miw={0}>
                <Text size="sm" fw={500} truncate>
                  {file.name}
                </Text>
                <Text size="xs" c="dimmed">
                  {notes.filter(Boolean).join(' · ')}
                </Text>
              </Box>
              <RowControls
                rows={videos}
                index={index}
                name={file.name}
                onChange={uploads.reorder}
              />
            </Group>
            {state?.stage === 'FAILED' ? (
              <Text size="xs" c="red">
                {errorMessage(state.error)}
              </Text>
            ) : (
              state && (
                <Progress
                  mt={6}
                  size="sm"
                  aria-label={file.name}
                  color={COLORS[state.stage]}
                  value={Math.round(state.share * 100)}
                />
              )
            )}
          </Paper>
        );
      })}
    </Stack>
  );
}
