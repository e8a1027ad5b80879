import { Button, Fieldset, Group, Stack } from '@mantine/core';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { ApiError, hasCode } from '../../shared/api';
import { useWrite } from '../kit/use-write';
import { useT } from '../words';
import { FormContext, placeFaults } from './field';
import { Conflict, Refusal } from './notices';

import { mergePatch, valueAt, withValue } from './values';

export interface Submission<T> {
  /** This and the next carry the `version` that the edit is based on, if the document has one. */
  values: T;
  /** A merge patch of what was edited. */
  changes: Partial<T>;
}

interface Props<T, Reply> {
  /** The document as the server has it now, or the values to start from. Version 0 is a new one. */
  saved: T;
  submit: (submission: Submission<T>) => Promise<Reply>;
  label?: string;
  done?: string;
  onDone?: (reply: Reply) => void;
  readOnly?: boolean;
  /** There is work in it besides its fields, such as chosen files. */
  holdsWork?: boolean;
  children: ReactNode | ((values: T) => ReactNode);
}

const versionOf = (document: object) => valueAt(document, 'version') as number | undefined;
const NO_FAULTS = placeFaults([], null);

/** Every form of the console: it sends, shows faults on their fields, and settles edit conflicts. */
export function Form<T extends object, Reply>(props: Props<T, Reply>) {
  const { saved, submit, label, done, onDone, readOnly, holdsWork = false, children } = props;
  const t = useT();
  const element = useRef<HTMLFormElement>(null);
  const [{ base, values }, setDraft] = useState({ base: saved, values: saved });
  const [faults, setFaults] = useState(NO_FAULTS);

  const changes = mergePatch(base, values);
  const isEdited = Object.keys(changes).length > 0;
  const [version, latestVersion] = [versionOf(base), versionOf(saved)];
  const startOver = () => setDraft({ base: saved, values: saved });
  if (!isEdited && version !== latestVersion) startOver();

  const isIdTaken = (error: unknown) =>
    hasCode(error, 'VERSION_CONFLICT') && version === 0 && 'id' in values;

  const send = async (version: number | undefined) => {
    setFaults(NO_FAULTS);
    const reply = await submit({
      values: { ...values, version },
      changes: { ...(changes as Partial<T>), version },
    });
    setDraft({ base: values, values });
    return reply;
  };
  const onError = (error: unknown) => {
    const errors = error instanceof ApiError ? error.errors : [];
    const taken = [{ field: 'id', message: t('idTaken') }];
    setFaults(placeFaults(isIdTaken(error) ? taken : errors, element.current));
  };
  const write = useWrite(send, { done, onError });

  const isUnsaved = (isEdited && version !== undefined) || (holdsWork && !write.isSuccess);

  // In an effect, because only then are the fields enabled again and the work no longer unsaved.
  const settle = useEffectEvent(() => {
    if (write.isSuccess) onDone?.(write.data);
    if (!write.isError) return;
    const fault = element.current?.querySelector<HTMLElement>('[aria-invalid=true], [role=alert]');
    fault?.focus({ preventScroll: true });
    fault?.scrollIntoView();
  });
  useEffect(() => settle(), [write.status]);

  const set = (path: string, value: unknown) => {
    setDraft((draft) => ({ ...draft, values: withValue(draft.values, path, value) }));
    setFaults((faults) => ({ ...faults, placed: { ...faults.placed, [path]: undefined } }));
  };
  const isStale = hasCode(write.error, 'VERSION_CONFLICT') && !isIdTaken(write.error);

  return (
    <form
      ref={element}
      data-unsaved={isUnsaved || undefined}
      onSubmit={(event) => {
        event.preventDefault();
        // React would pass it up through a dialog, to a form beneath.
        event.stopPropagation();
        write.mutate(version);
      }}
    >
      <Stack>
        <Fieldset variant="unstyled" miw={0} disabled={readOnly || write.isPending}>
          <FormContext value={{ values, faults: faults.placed, set }}>
            <Stack>{typeof children === 'function' ? children(values) : children}</Stack>
          </FormContext>
        </Fieldset>
        {isStale ? (
          <Conflict
            theirs={mergePatch(base, saved)}
            onOverwrite={() => {
              if (element.current?.reportValidity()) write.mutate(latestVersion);
            }}
            onReload={() => {
              startOver();
              write.reset();
            }}
          />
        ) : (
          write.isError && <Refusal error={write.error} faults={faults} />
        )}
        {!readOnly && !isStale && (
          <Group justify="flex-end" className="form-actions">
            <Button type="submit" loading={write.isPending}>
              {label ?? t('save')}
            </Button>
          </Group>
        )}
      </Stack>
    </form>
  );
}
