import { API_URL, type Schemas } from '../../shared/api';
import { safeLink } from '../../shared/links';
import { stored } from '../../shared/storage';
import { currentEntry, go } from '../shell/history';
import { SOURCE_PAGES } from './shop-request';

type Order = Schemas['Order'];

/** Browsers keep at least this many entries. Beyond it, `history.length` may stop growing. */
const MAX_HISTORY = 50;

/** The length of this tab's history when the buyer left the shop for an order's checkout. */
const departure = stored<{ orderId: string; historyLength: number }>('viewer.checkout', 'tab');

/** Leaves for the provider's page, which returns to `/orders/{id}`. */
export function goToCheckout(order: Order) {
  const href = safeLink(order.checkoutUrl)?.href ?? `/orders/${order.id}`;
  // The local sandbox returns to the origin that it was opened on, and the viewer's tokens are on
  // this one, which may be `localhost` or Vite's and not the one that the server knows itself by.
  const { pathname } = new URL(href, location.origin);
  const target = !API_URL && pathname.startsWith('/sandbox/checkout/') ? pathname : href;
  if (currentEntry().sheet !== 'shop') {
    location.assign(target);
    return;
  }
  departure.set({ orderId: order.id, historyLength: history.length });
  // The checkout takes the shop's place, so that Back from it shows the page beneath.
  location.replace(target);
}

/** On the page that a checkout has returned to, notes how far back the buyer's own page is. */
export function noteReturnFromCheckout() {
  const left = departure.get();
  const isReturn = left && history.state === null && location.pathname.endsWith(left.orderId);
  if (!isReturn || history.length >= MAX_HISTORY) return;
  const stepsToCheckoutStart = history.length - left.historyLength + 1;
  history.replaceState({ ...currentEntry(), stepsToCheckoutStart }, '');
}

/** Returns to where the buyer was, past the checkout, so that Back never shows it again. */
export function leaveOrder(order: Order) {
  const steps = currentEntry().stepsToCheckoutStart ?? 0;
  if (steps > 0) history.go(-steps);
  else go(returnPath(order), { replace: true });
}

/** Returns the page that the viewer was on before the checkout, as the order records it. */
function returnPath({ videoId, sourcePage }: Order) {
  if (videoId) return `/videos/${videoId}`;
  return Object.entries(SOURCE_PAGES).find(([name]) => name === sourcePage)?.[1] ?? '/wallet';
}
