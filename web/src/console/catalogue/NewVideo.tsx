import { Text } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { byId, client } from '../api';
import { Page } from '../components/Page';
import { IdInput } from '../form';
import { useT } from '../translations';
import { ChosenFiles } from '../upload/ChosenFiles';
import type { Uploads } from '../upload/use-uploads';
import { VideoBasics } from './fields';
import { Submission } from './Submission';
import { useNewId } from './use-new-id';

const BLANK: Schemas['VideoPatch'] & { id?: string } = { kind: 'SHORT', access: 'FREE' };

async function submitVideo(id: string, fields: Schemas['VideoPatch'], uploads: Uploads) {
  const { episodes, cover } = await uploads.send();
  const media = episodes[0]?.media;
  const coverUploadId = media?.coverUploadId ?? cover?.id;
  return client.POST('/v1/admin/videos/{id}/submission', {
    ...byId(id),
    body: { ...fields, ...media, coverUploadId },
  });
}

export default function NewVideo() {
  const t = useT();
  const newId = useNewId('videos');
  return (
    <Page
      title={t('videos.create')}
      hint={t('upload.hint')}
      parent={{ to: '/videos', title: t('videos.title') }}
    >
      <Submission
        single
        initial={BLANK}
        submit={async ({ id, ...fields }, uploads) =>
          submitVideo(await newId(id, fields.title ?? ''), fields, uploads)
        }
      >
        {(values, uploads) => (
          <>
            <VideoBasics values={values} />
            <IdInput required={false} />
            <ChosenFiles uploads={uploads} />
          </>
        )}
      </Submission>
    </Page>
  );
}

export function ReplaceFile({ id }: { id: string }) {
  const t = useT();
  return (
    <Submission single initial={{}} submit={(fields, uploads) => submitVideo(id, fields, uploads)}>
      {(_, uploads) => (
        <>
          <Text size="sm">{t('videos.replaceHint')}</Text>
          <ChosenFiles uploads={uploads} />
        </>
      )}
    </Submission>
  );
}
