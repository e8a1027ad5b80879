import { useForm } from '@mantine/form';
import { useEffectEvent, useLayoutEffect, useRef } from 'react';
import { mergePatch, valueAt } from './values';

export const versionOf = (document: object) => valueAt(document, 'version') as number | undefined;

/** Holds the edits to a document. Until there is one, the draft follows the server's version. */
export function useDraft<T extends object>(saved: T) {
  const form = useForm({ initialValues: saved as Record<string, unknown> });
  const base = form.getInitialValues() as T;
  const values = form.values as T;
  const isEdited = Object.keys(mergePatch(base, values)).length > 0;

  const resetTo = (document: T) => {
    form.setInitialValues(document as Record<string, unknown>);
    form.reset();
  };
  const isOutdated = !isEdited && versionOf(base) !== versionOf(saved);
  const catchUp = useEffectEvent(() => resetTo(saved));
  useLayoutEffect(() => {
    if (isOutdated) catchUp();
  }, [isOutdated]);

  const set = (path: string, value: unknown) => {
    // Mantine does not create the objects on the way to a field, and the API leaves empty ones out.
    const keys = path.split('.');
    for (let length = 1; length < keys.length; length++) {
      const parent = keys.slice(0, length).join('.');
      if (valueAt(form.getValues(), parent) == null) form.setFieldValue(parent, {});
    }
    form.setFieldValue(path, value);
  };

  const uploads = useRef(new Set<Promise<unknown>>());
  const waitFor = (upload: Promise<unknown>) => {
    uploads.current.add(upload);
    const forget = () => uploads.current.delete(upload);
    upload.then(forget, forget);
  };
  /** Returns the draft once the running uploads have filled their fields. It fails if one does. */
  const afterUploads = async () => {
    await Promise.all(uploads.current);
    const latest = form.getValues() as T;
    return { values: latest, changes: mergePatch(base, latest) as Partial<T> };
  };

  const { errors, setErrors } = form;
  return { base, values, isEdited, errors, setErrors, set, resetTo, waitFor, afterUploads };
}
