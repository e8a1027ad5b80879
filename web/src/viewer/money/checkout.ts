import { API_URL, type Schemas } from '../../shared/api';
import { safeLink } from '../../shared/links';
import { SOURCE_PAGES } from './shop-request';

type Order = Schemas['Order'];

/** Leaves for the provider's page, which returns to `/orders/{id}`. */
export function goToCheckout(order: Order) {
  const href = safeLink(order.checkoutUrl)?.href ?? `/orders/${order.id}`;
  // The local sandbox returns to the origin that it was opened on, and the viewer's tokens are on
  // this one, which may be `localhost` or Vite's and not the one that the server knows itself by.
  const { pathname } = new URL(href, location.origin);
  location.assign(!API_URL && pathname.startsWith('/sandbox/checkout/') ? pathname : href);
}

/**
 * Returns the page that the viewer was on before the checkout, which the order's attribution
 * records.
 */
export function returnPath({ videoId, sourcePage }: Order) {
  if (videoId) return `/videos/${videoId}`;
  return Object.entries(SOURCE_PAGES).find(([name]) => name === sourcePage)?.[1] ?? '/wallet';
}
