import { Button } from '@mantine/core';
import { IconCircleCheckFilled, IconCoinFilled } from '@tabler/icons-react';
import { Empty, Loaded } from '../../shared/states';
import { api, client, refreshViewer } from '../backend/api';
import { useAction } from '../backend/use-action';
import { useT } from '../translations';
import css from './Money.module.css';

/** Repeats a short cycle of rewards, so that it fills about a week. */
const repeatToWeek = (cycle: number[]) =>
  Array.from({ length: Math.max(1, Math.floor(7 / cycle.length)) }, () => cycle).flat();

export function CheckIn() {
  const t = useT();
  const streak = api.useQuery('get', '/v1/check-ins');
  const checkIn = useAction((_, header) => client.POST('/v1/check-ins', { params: { header } }), {
    onSuccess: refreshViewer,
  });

  return (
    <Loaded query={streak}>
      {({ checkInCoins, checkedInToday, streak: days }) => {
        if (checkInCoins.length === 0) return <Empty title={t('nothingYet')} />;
        const rewards = repeatToWeek(checkInCoins);
        // A finished cycle stays full for the rest of today, and starts again tomorrow.
        const earned = checkedInToday ? ((days - 1) % rewards.length) + 1 : days % rewards.length;
        return (
          <>
            <ol className={css.days}>
              {rewards.map((coins, index) => (
                <li key={index} data-earned={index < earned}>
                  {t('checkIn.day', { number: index + 1 })}
                  {index < earned ? (
                    <IconCircleCheckFilled size={20} />
                  ) : (
                    <IconCoinFilled size={20} />
                  )}
                  <b>+{coins}</b>
                </li>
              ))}
            </ol>
            <Button
              disabled={checkedInToday}
              loading={checkIn.isPending}
              onClick={() => checkIn.mutate()}
            >
              {t(checkedInToday ? 'checkIn.done' : 'checkIn.action')}
            </Button>
          </>
        );
      }}
    </Loaded>
  );
}
