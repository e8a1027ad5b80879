import type { Schemas } from '../../shared/api';
import { useT } from '../translations';

export function Goods({ of: { coins, bonusCoins, vipDays } }: { of: Partial<Schemas['Goods']> }) {
  const t = useT();
  const parts = [
    coins && t('coins', { count: coins }),
    bonusCoins && t('products.bonus', { count: bonusCoins }),
    vipDays && t('products.vip', { count: vipDays }),
  ];
  return parts.filter(Boolean).join(' + ');
}
