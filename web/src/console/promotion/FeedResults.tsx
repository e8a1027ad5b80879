import type { Schemas } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { Panel } from '../components/Page';
import { useT } from '../translations';
import { Intervals } from './Intervals';

const MEASURES = ['watchMs', 'retainedAfterDay', 'retainedAfterWeek'] as const;

/** Compares the variants of a feed experiment on watch time and retention. */
export function FeedResults({ report }: { report: Schemas['ExperimentReport'] }) {
  const t = useT();
  const format = useFormat();
  const { variants, confidence, sampleRatioAlarm } = report;
  const hint = t('experiments.intervalHint', { confidence: format.percent(confidence) });
  const minutes = (ms: number) => t('experiments.minutes', { minutes: (ms / 60_000).toFixed(2) });
  const points = (share: number) => t('experiments.points', { points: (share * 100).toFixed(1) });

  return MEASURES.map((measure, index) => {
    const isTime = measure === 'watchMs';
    const figureOf = isTime ? minutes : format.percent;
    return (
      <Panel
        key={measure}
        title={t(`experiments.measures.${measure}`)}
        hint={index === 0 ? hint : undefined}
      >
        <Intervals
          isSuspect={sampleRatioAlarm}
          print={isTime ? minutes : points}
          rows={variants.map(({ key, feed }) => ({
            key,
            figure: figureOf(feed?.[measure].value ?? 0),
            difference: feed?.[measure].difference,
          }))}
        />
      </Panel>
    );
  });
}
