import { Badge, Text } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { useT } from '../translations';
import classes from './Intervals.module.css';

type Difference = Schemas['Difference'];

interface Props {
  /** One row for each variant. The first row is the control. */
  rows: { key: string; figure: string; difference?: Difference | null }[];
  print: (difference: number) => string;
  /** Whether the sample ratio is wrong, in which case no variant is shown as a winner. */
  isSuspect: boolean;
}

const COLORS = {
  better: 'teal',
  worse: 'red',
  unclear: 'gray',
  suspect: 'gray',
  control: 'gray',
  tooFew: 'gray',
};

/**
 * Draws each variant's difference from the control as an interval, on one scale centred on zero.
 */
export function Intervals({ rows, print, isSuspect }: Props) {
  const t = useT();
  const ends = rows.flatMap(({ difference }) =>
    difference ? [-difference.low, difference.high] : [],
  );
  const reach = Math.max(...ends, Number.EPSILON) * 1.1;
  const x = (value: number) => `${50 + (50 * value) / reach}%`;
  const signed = (value: number) => (value > 0 ? '+' : '') + print(value);

  const verdictOf = (index: number, difference: Difference | null | undefined) => {
    if (!difference) return index === 0 ? 'control' : 'tooFew';
    if (isSuspect) return 'suspect';
    if (!difference.significant) return 'unclear';
    return difference.estimate > 0 ? 'better' : 'worse';
  };

  return rows.map(({ key, figure, difference }, index) => {
    const verdict = verdictOf(index, difference);
    return (
      <div key={key} className={classes.row} role="group" aria-label={key}>
        <div>
          <Text size="xs" c="dimmed" truncate>
            {key}
          </Text>
          <Text fw={650} size="lg">
            {figure}
          </Text>
        </div>
        <svg
          className={classes.plot}
          color={`var(--mantine-color-${COLORS[verdict]}-6)`}
          aria-hidden
        >
          <line className={classes.zero} x1="50%" x2="50%" y2="100%" />
          {difference && (
            <line
              className={classes.interval}
              x1={x(difference.low)}
              x2={x(difference.high)}
              y1="50%"
              y2="50%"
            />
          )}
          {verdict !== 'tooFew' && (
            <circle cx={x(difference?.estimate ?? 0)} cy="50%" r={6} fill="currentColor" />
          )}
        </svg>
        <div className={classes.verdict}>
          <Badge color={COLORS[verdict]}>{t(`experiments.verdict.${verdict}`)}</Badge>
          {difference && (
            <Text size="xs" c="dimmed">
              {t('experiments.interval', {
                estimate: signed(difference.estimate),
                low: signed(difference.low),
                high: signed(difference.high),
              })}
            </Text>
          )}
        </div>
      </div>
    );
  });
}
