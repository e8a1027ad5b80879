import type { Schemas } from '../../shared/api';
import { client } from '../api';
import { Beside, fieldsOf } from '../form';
import { useParam } from '../kit/address';
import { DialogButton } from '../kit/Dialog';
import { SyncPurchases } from '../money/SyncPurchases';
import { useT } from '../words';
import { GrantForm } from './GrantForm';

const Coins = fieldsOf<Schemas['CoinAdjustment']>();
const Vip = fieldsOf<Schemas['VipAdjustment']>();

const COINS: Schemas['CoinAdjustment'] = { direction: 'GRANT', kind: 'BONUS', amount: 100, reason: '' };
const VIP: Schemas['VipAdjustment'] = { days: 7, reason: '' };

/** What support can do for someone who paid and got nothing. */
export function Grants({ id }: { id: string }) {
  const t = useT();
  const [orderId] = useParam('orderId');
  const once = (key: string) => ({ path: { id }, header: { 'Idempotency-Key': key } });
  return (
    <>
      <SyncPurchases userId={id} orderId={orderId} />
      <DialogButton label={t('users.adjustVip')}>
        {(close) => (
          <GrantForm
            subject={`vip.${id}`}
            blank={VIP}
            send={(body, key) =>
              client.POST('/v1/admin/users/{id}/vip', { params: once(key), body })
            }
            done={t('users.adjusted')}
            onDone={close}
          >
            <Vip.Numeral name="days" required />
            <Vip.Text name="reason" required />
          </GrantForm>
        )}
      </DialogButton>
      <DialogButton label={t('users.adjustCoins')} variant="filled">
        {(close) => (
          <GrantForm
            subject={`coins.${id}`}
            blank={COINS}
            send={(body, key) =>
              client.POST('/v1/admin/users/{id}/coins', { params: once(key), body })
            }
            done={t('users.adjusted')}
            onDone={close}
          >
            <Beside>
              <Coins.Enum name="direction" of="Adjusting" />
              <Coins.Enum name="kind" of="CoinKind" />
            </Beside>
            <Coins.Numeral name="amount" required />
            <Coins.Text name="reason" hint={t('users.reasonHint')} required />
          </GrantForm>
        )}
      </DialogButton>
    </>
  );
}
