import { SimpleGrid, Stack, Switch } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { dataOf, type Schemas } from '../../shared/api';
import { Loaded } from '../../shared/states';
import { byId, client } from '../api';
import { Page } from '../components/Page';
import { FieldRow, Section, typedFields } from '../form';
import { useField } from '../form/field';
import { useT } from '../translations';
import { ChosenFiles } from '../upload/ChosenFiles';
import { isTrailer } from '../upload/files';
import type { Uploads } from '../upload/use-uploads';
import { DramaBasics } from './fields';
import { Submission } from './Submission';
import { useNewId } from './use-new-id';

type Batch = Schemas['DramaDetails'] & {
  firstEpisode?: number;
  schedule?: Schemas['ReleaseSchedule'];
};

const Field = typedFields<Batch>();

const BLANK: Batch & { id?: string } = { freeEpisodes: 3, coinPrice: 30, vipIncluded: true };

/** Numbers the files as episodes. A trailer is episode 0, and does not use up a number. */
function numbersOf(files: File[], first = 1) {
  let next = first;
  return files.map((file) => (isTrailer(file) ? 0 : next++));
}

async function submitDrama(id: string, { firstEpisode, ...details }: Batch, uploads: Uploads) {
  const numbers = numbersOf(uploads.videos, firstEpisode);
  const episodes = (await uploads.send()).map((media, index) => ({
    episodeNumber: numbers[index],
    ...media,
  }));
  return client.POST('/v1/admin/dramas/{id}/submission', {
    ...byId(id),
    body: { ...details, episodes },
  });
}

export default function NewDrama() {
  const t = useT();
  const newId = useNewId('dramas');
  return (
    <Page
      title={t('dramas.create')}
      hint={t('upload.hint')}
      parent={{ to: '/dramas', title: t('dramas.title') }}
    >
      <Submission
        initial={BLANK}
        submit={async ({ id, ...batch }, uploads) =>
          submitDrama(await newId(id, batch.title), batch, uploads)
        }
      >
        {(_, uploads) => (
          <SimpleGrid cols={{ base: 1, lg: 2 }} spacing="xl">
            <Stack>
              <DramaBasics isNew />
            </Stack>
            <Stack>
              <Section title={t('labels.episodes')} />
              <EpisodeFiles uploads={uploads} />
            </Stack>
          </SimpleGrid>
        )}
      </Submission>
    </Page>
  );
}

async function lastEpisodeOf(id: string, cursor?: string): Promise<number> {
  const params = { path: { id }, query: { limit: 100, cursor } };
  const { items, nextCursor } = await dataOf(
    client.GET('/v1/admin/dramas/{id}/episodes', { params }),
  );
  const later = nextCursor ? await lastEpisodeOf(id, nextCursor) : 0;
  return Math.max(later, items.at(-1)?.episodeNumber ?? 0);
}

export function AddEpisodes({ id }: { id: string }) {
  const last = useQuery({
    queryKey: ['last-episode', id],
    queryFn: () => lastEpisodeOf(id),
    gcTime: 0,
  });
  return (
    <Loaded query={last}>
      {(last) => (
        <Submission<Batch>
          initial={{ firstEpisode: last + 1 }}
          submit={(batch, uploads) => submitDrama(id, batch, uploads)}
        >
          {({ firstEpisode }, uploads) => (
            <>
              <Field.NumberField name="firstEpisode" required />
              <EpisodeFiles uploads={uploads} first={firstEpisode} />
            </>
          )}
        </Submission>
      )}
    </Loaded>
  );
}

function EpisodeFiles({ uploads, first = 1 }: { uploads: Uploads; first?: number }) {
  const t = useT();
  const [schedule, setSchedule] = useField<Partial<Schemas['ReleaseSchedule']>>({ name: 'schedule' });
  const numbers = numbersOf(uploads.videos, first);
  const labelAt = (index: number) =>
    numbers[index] ? t('dramas.episode', { number: numbers[index] }) : t('dramas.trailer');
  return (
    <>
      <ChosenFiles uploads={uploads} labelAt={labelAt} />
      <Switch
        label={t('dramas.drip')}
        checked={!!schedule}
        onChange={() => setSchedule(schedule ? undefined : { fromEpisode: first, perDay: 1 })}
      />
      {schedule && (
        <FieldRow>
          <Field.NumberField name="schedule.fromEpisode" required />
          <Field.DateTime name="schedule.firstAt" required />
          <Field.NumberField name="schedule.perDay" required />
        </FieldRow>
      )}
    </>
  );
}
