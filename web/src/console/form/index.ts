import type { ComponentProps, ReactNode } from 'react';
import type { Label } from '../translations';
import { ImageUrl } from './ImageUrl';
import {
  DateTime,
  EnumCheckboxes,
  EnumSelect,
  LongText,
  MultipleSelect,
  NumberField,
  Password,
  SingleSelect,
  TagList,
  Text,
  Toggle,
} from './inputs';
import { RowList } from './layout';

export { Form } from './Form';
export { IdInput } from './inputs';
export { FieldRow, Section } from './layout';

const inputs = {
  EnumSelect,
  EnumCheckboxes,
  LongText,
  DateTime,
  NumberField,
  SingleSelect,
  Password,
  ImageUrl,
  RowList,
  MultipleSelect,
  Text,
  Toggle,
  TagList,
};

/** The paths of a document's fields that have a label. */
type PathIn<T> = T extends (infer Row)[]
  ? `${number}.${PathIn<Row>}`
  : T extends object
    ? { [K in keyof T & string]-?: (K & Label) | `${K}.${PathIn<T[K]>}` }[keyof T & string]
    : never;

type InputsOf<T> = {
  [Kind in keyof typeof inputs]: (
    props: ComponentProps<(typeof inputs)[Kind]> & { name: PathIn<T> },
  ) => ReactNode;
};

/**
 * Returns the inputs with their `name` typed, so that a field which the document lacks does not
 * compile.
 */
export const typedFields = <T>() => inputs as InputsOf<T>;
