// An element marks itself `data-unsaved` while it holds work that the server does not have, or a
// secret that the server will not show again.

import { confirm } from '../components/confirm';
import { translate } from '../translations';

const findUnsaved = (within: string) =>
  document.querySelector<HTMLElement>(`${within} [data-unsaved]`);

export const hasUnsaved = () => findUnsaved('body') !== null;

addEventListener('beforeunload', (event) => {
  if (hasUnsaved()) event.preventDefault();
});

/** Calls `leave`, but asks first if that part of the page has unsaved work. */
export function confirmLeave(leave: () => void, within = 'body') {
  const unsaved = findUnsaved(within);
  if (!unsaved) {
    leave();
    return;
  }
  const kind = unsaved.dataset.unsaved === 'secret' ? 'uncopied' : 'unsaved';
  const question = { title: translate(`${kind}.title`), body: translate(`${kind}.body`) };
  confirm(question, translate(`${kind}.discard`), leave);
}
