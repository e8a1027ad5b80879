// A `Form` marks itself `data-unsaved` while it holds work that the server does not have.

import { confirm } from '../components/confirm';
import { translate } from '../translations';

const hasUnsaved = (within: string) => !!document.querySelector(`${within} [data-unsaved]`);

addEventListener('beforeunload', (event) => {
  if (hasUnsaved('body')) event.preventDefault();
});

/** Calls `leave`, but asks first if that part of the page has unsaved work. */
export function confirmLeave(leave: () => void, within = 'body') {
  const question = { title: translate('unsaved.title'), body: translate('unsaved.body') };
  if (hasUnsaved(within)) confirm(question, translate('unsaved.discard'), leave);
  else leave();
}
