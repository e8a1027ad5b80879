// This module has the groups of fields for the video and drama forms.

import type { Schemas } from '../../shared/api';
import { FieldRow, IdInput, Section, typedFields } from '../form';
import { toOptions, useCategories, useModules } from '../lists';
import { useT } from '../translations';

const Video = typedFields<Schemas['VideoPatch']>();
const Drama = typedFields<Schemas['DramaDetails']>();

export function ModuleField() {
  const t = useT();
  return (
    <Video.SingleSelect
      name="moduleId"
      options={toOptions(useModules())}
      none={t('none')}
      searchable
    />
  );
}

export function VideoBasics({ values: { access, dramaId } }: { values: Schemas['VideoPatch'] }) {
  const t = useT();
  const kinds = (['SHORT', 'LONG'] as const).map((value) => ({
    value,
    label: t(`enums.VideoKind.${value}`),
  }));
  return (
    <>
      <Video.Text name="title" required={!dramaId} />
      <Video.LongText name="description" />
      <FieldRow>
        {dramaId ? (
          <Video.NumberField name="episodeNumber" required />
        ) : (
          <Video.SingleSelect name="kind" options={kinds} />
        )}
        <Video.EnumSelect
          name="access"
          of="Access"
          none={dramaId ? t('videos.asDrama') : undefined}
        />
        {access === 'COINS' && <Video.NumberField name="coinPrice" required />}
        <ModuleField />
      </FieldRow>
      <Video.TagList name="tags" />
    </>
  );
}

export function VideoExtras() {
  const t = useT();
  return (
    <>
      <Video.ImageUrl name="coverUrl" />
      <FieldRow>
        <Video.Text name="category" />
        <Video.Text name="zone" />
        <Video.Text name="authorId" />
        <Video.Text name="activityId" />
      </FieldRow>
      <Section title={t('content.listing')} />
      <FieldRow>
        <Video.EnumSelect name="visibility" of="Visibility" />
        <Video.DateTime name="onlineAt" />
        <Video.NumberField name="pinRank" signed />
      </FieldRow>
      <Video.Toggle name="recommendable" />
      <Section title={t('videos.hostedElsewhere')} />
      <Video.Text name="playUrl" type="url" />
      <Video.RowList name="subtitles" blank={{ language: '', url: '' }}>
        {(index) => (
          <FieldRow>
            <Video.Text name={`subtitles.${index}.language`} placeholder="zh-Hans" required />
            <Video.Text name={`subtitles.${index}.url`} type="url" required />
          </FieldRow>
        )}
      </Video.RowList>
    </>
  );
}

export function DramaBasics({ isNew }: { isNew?: boolean }) {
  const t = useT();
  return (
    <>
      <Drama.Text name="title" required />
      {isNew && <IdInput required={false} />}
      <Drama.LongText name="description" />
      <Drama.ImageUrl name="coverUrl" />
      <FieldRow>
        <ModuleField />
        <Drama.MultipleSelect name="categoryIds" options={toOptions(useCategories())} />
      </FieldRow>
      <Section title={t('labels.pricing')} />
      <FieldRow>
        <Drama.NumberField name="freeEpisodes" required />
        <Drama.NumberField
          name="coinPrice"
          label={t('labels.coinsPerEpisode')}
          hint={t('hints.coinsPerEpisode')}
          required
        />
      </FieldRow>
      <Drama.Toggle name="vipIncluded" />
      <Drama.Toggle name="sequentialUnlock" />
    </>
  );
}

export function DramaExtras() {
  const t = useT();
  return (
    <>
      <Section title={t('content.listing')} />
      <FieldRow>
        <Drama.DateTime name="onlineAt" />
        <Drama.DateTime name="offlineAt" />
      </FieldRow>
      <FieldRow>
        <Drama.EnumSelect name="visibility" of="Visibility" />
        <Drama.NumberField name="pinRank" signed />
      </FieldRow>
      <Drama.Toggle name="recommendable" />
      <FieldRow>
        <Drama.Toggle name="isFinished" />
        <Drama.Toggle name="isNew" />
        <Drama.Toggle name="isHot" />
        <Drama.Toggle name="isRecommended" />
      </FieldRow>
      <Section title={t('dramas.about')} />
      <Drama.Text name="subtitle" />
      <Drama.LongText name="storyLine" />
      <Drama.TagList name="tags" />
      <Drama.ImageUrl name="posterUrl" />
      <FieldRow>
        <Drama.EnumSelect name="mediaType" of="MediaType" />
        <Drama.NumberField name="totalEpisodes" />
        <Drama.NumberField name="year" />
        <Drama.Text name="releaseDate" type="date" />
        <Drama.Text name="region" />
        <Drama.Text name="language" />
        <Drama.Text name="quality" />
        <Drama.Text name="ageRating" />
        <Drama.Text name="director" />
        <Drama.Text name="screenwriter" />
        <Drama.Text name="productionCompany" />
        <Drama.Text name="licenceNumber" />
      </FieldRow>
      <Drama.Text name="trailerUrl" type="url" />
      <Drama.RowList name="cast" blank={{ name: '' }}>
        {(index) => (
          <FieldRow>
            <Drama.Text name={`cast.${index}.name`} required />
            <Drama.Text name={`cast.${index}.actorId`} />
            <Drama.Text name={`cast.${index}.roleName`} />
            <Drama.EnumSelect name={`cast.${index}.roleType`} of="RoleType" none={t('none')} />
          </FieldRow>
        )}
      </Drama.RowList>
    </>
  );
}
