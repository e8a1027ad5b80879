import { closeSheet, openSheet, useEntry, useSheetValue } from '../shell/history';

/** The pages that open the shop, each with the path to return to after the checkout. */
export const SOURCE_PAGES = { FEED: '/', DISCOVER: '/discover', WALLET: '/wallet', PAYWALL: '/' };

/** What the shop was opened for. The source page is saved in the order, for the revenue report. */
export interface ShopRequest {
  goods: 'vip' | 'coins';
  sourcePage: keyof typeof SOURCE_PAGES;
  sourceRef?: string;
  videoId?: string;
  /**
   * The product to select at first. Without it, the first pack that covers `missingCoins` is
   * selected.
   */
  productId?: string;
  missingCoins?: number;
}

export const openShop = (request: ShopRequest) => openSheet('shop', request.goods, request);
export const closeShop = () => closeSheet('shop');

/** Returns what the shop is open for. A copied link says only which goods to show. */
export function useShopRequest(): ShopRequest | undefined {
  const goods = useSheetValue('shop');
  const request = useEntry().requests?.shop as ShopRequest | undefined;
  if (goods !== 'vip' && goods !== 'coins') return undefined;
  return request ?? { goods, sourcePage: 'WALLET' };
}
