import { create } from 'zustand';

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

export const useShopRequest = create<ShopRequest | undefined>(() => undefined);

export const openShop = (request: ShopRequest) => useShopRequest.setState(request, true);
export const closeShop = () => useShopRequest.setState(undefined, true);
