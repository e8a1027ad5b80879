import { Button, Group, Stack, Text } from '@mantine/core';
import { IconCheck, IconPlayerPlayFilled, IconPlus } from '@tabler/icons-react';
import { Link } from 'wouter';
import type { Schemas } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { Loaded } from '../../shared/states';
import { UserAvatar } from '../account/Person';
import { api, byId, client } from '../backend/api';
import { useAction } from '../backend/use-action';
import { Tags } from '../discover/Tags';
import { Cover } from '../shell/Cover';
import { BackButton, Page, PageTitle, Section } from '../shell/Page';
import { useT } from '../translations';
import css from './Drama.module.css';
import { EpisodeGrid } from './EpisodeGrid';
import { useEpisodeName } from './use-episodes';
import { useNextEpisode } from './use-next-episode';

export function DramaPage({ id }: { id: string }) {
  const t = useT();
  const episodeName = useEpisodeName();
  const drama = api.useQuery('get', '/v1/dramas/{id}', byId(id));
  const { episode, resumes } = useNextEpisode(id);
  const follow = useAction(
    (followed: boolean) => client.PATCH('/v1/me/dramas/{id}', { ...byId(id), body: { followed } }),
    { onSuccess: () => drama.refetch() },
  );

  return (
    <Page
      title={drama.data?.title ?? t('discover.dramas')}
      header={<BackButton fallback="/discover" />}
      narrow
    >
      <Loaded query={drama}>
        {(data) => (
          <>
            <Hero drama={data} />
            <Group gap="xs" wrap="nowrap">
              {episode && (
                <Button
                  component={Link}
                  href={`/videos/${episode.id}`}
                  flex={1}
                  size="md"
                  leftSection={<IconPlayerPlayFilled size={18} />}
                >
                  {t(resumes ? 'drama.continue' : 'drama.play', { name: episodeName(episode) })}
                </Button>
              )}
              <Button
                variant="default"
                size="md"
                px="md"
                loading={follow.isPending}
                leftSection={data.followed ? <IconCheck size={18} /> : <IconPlus size={18} />}
                onClick={() => follow.mutate(!data.followed)}
              >
                {t(data.followed ? 'drama.following' : 'drama.follow')}
              </Button>
            </Group>
            {data.description && (
              <Text size="sm" c="dark.1" style={{ whiteSpace: 'pre-wrap' }}>
                {data.description}
              </Text>
            )}
            <Section title={t('drama.episodes')}>
              <EpisodeGrid dramaId={id} currentId={resumes ? episode?.id : undefined} />
            </Section>
            <Cast cast={data.cast ?? []} />
            {data.licenceNumber && (
              <Text size="xs" c="dimmed">
                {data.licenceNumber}
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Hero({ drama }: { drama: Schemas['DramaDetail'] }) {
  const t = useT();
  const format = useFormat();
  const picture = drama.posterUrl ?? drama.coverUrl;
  const facts = [
    t('drama.episodeCount', { count: drama.episodeCount }),
    drama.isFinished && t('drama.finished'),
    t('drama.plays', { count: drama.playCount, amount: format.count(drama.playCount) }),
    drama.rating && `★ ${drama.rating.toFixed(1)}`,
    drama.year,
  ];
  return (
    <Group wrap="nowrap" align="end">
      <div className={css.backdrop}>
        <Cover id={drama.id} url={picture} blurred />
      </div>
      <div className={css.poster}>
        <Cover id={drama.id} url={picture} />
      </div>
      <Stack gap={6} miw={0}>
        <PageTitle>{drama.title}</PageTitle>
        {drama.subtitle && <Text size="sm">{drama.subtitle}</Text>}
        <Text size="sm" c="dark.1">
          {facts.filter(Boolean).join(' · ')}
        </Text>
        <Tags names={drama.tags ?? []} />
      </Stack>
    </Group>
  );
}

function Cast({ cast }: { cast: Schemas['CastMember'][] }) {
  const t = useT();
  if (cast.length === 0) return null;
  return (
    <Section title={t('drama.cast')}>
      <Group gap="lg">
        {cast.map(({ name, roleName, imageUrl }, index) => (
          <Group key={index} gap="xs" wrap="nowrap">
            <UserAvatar person={{ id: name, nickname: name, avatarUrl: imageUrl }} size={44} />
            <div>
              <Text size="sm" fw={600}>
                {name}
              </Text>
              <Text size="xs" c="dimmed">
                {roleName}
              </Text>
            </div>
          </Group>
        ))}
      </Group>
    </Section>
  );
}
