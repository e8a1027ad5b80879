import { Fieldset, Stack, Text } from '@mantine/core';
import { useLocation } from 'wouter';
import type { Schemas } from '../../shared/api';
import { byId, client } from '../api';
import { FieldRow, Form, IdInput, typedFields } from '../form';
import { ImageUrl } from '../form/ImageUrl';
import { ParsedText } from '../form/inputs';
import { toOptions, useProducts } from '../lists';
import { useT } from '../translations';

type Experiment = Schemas['Experiment'];
type Variant = Schemas['Variant'];

const Field = typedFields<Experiment>();

const blankVariant = (key: string, percent: number): Variant => ({
  key,
  percent,
  productIds: [],
  defaultProductId: '',
});

export function NewExperiment({ variants = [blankVariant('A', 50), blankVariant('B', 50)] }) {
  const [, navigate] = useLocation();
  return (
    <ExperimentForm
      saved={{ id: '', status: 'DRAFT', version: 0, variants }}
      onSaved={(id) => navigate(`/experiments/${id}`)}
    />
  );
}

interface Props {
  saved: Experiment;
  readOnly?: boolean;
  onSaved?: (id: string) => void;
}

export function ExperimentForm({ saved, readOnly, onSaved }: Props) {
  const t = useT();
  const isDraft = saved.status === 'DRAFT';
  return (
    <Form
      saved={saved}
      readOnly={readOnly}
      submit={({ values }) =>
        client.PUT('/v1/admin/experiments/{id}', { ...byId(values.id), body: values })
      }
      done={t('saved')}
      onDone={({ data }) => data && onSaved?.(data.id)}
    >
      {({ variants = [] }) => (
        <>
          {saved.version === 0 && <IdInput />}
          <Field.Text name="title" />
          {!isDraft && (
            <Text size="sm" c="dimmed">
              {t('experiments.frozen')}
            </Text>
          )}
          <Fieldset variant="unstyled" miw={0} disabled={!isDraft}>
            <Field.RowList name="variants" blank={isDraft ? blankVariant('', 0) : undefined}>
              {(index) => (
                <VariantFields index={index} productIds={variants[index]?.productIds ?? []} />
              )}
            </Field.RowList>
          </Fieldset>
        </>
      )}
    </Form>
  );
}

function VariantFields({ index, productIds }: { index: number; productIds: string[] }) {
  const products = toOptions(useProducts());
  const own = products.filter(({ value }) => productIds.includes(value));
  const variant = `variants.${index}` as const;
  return (
    <Stack gap="sm">
      <FieldRow>
        <Field.Text name={`${variant}.key`} required />
        <Field.NumberField name={`${variant}.percent`} decimals={2} required />
        <Field.Text name={`${variant}.skinKey`} />
      </FieldRow>
      <FieldRow>
        <Field.MultipleSelect name={`${variant}.productIds`} options={products} />
        <Field.SingleSelect name={`${variant}.defaultProductId`} options={own} required />
      </FieldRow>
      <ImageUrl name={`${variant}.uiConfig.backgroundImage`} />
      <Field.RowList name={`${variant}.badges`} blank={{ productId: productIds[0] }}>
        {(badge) => (
          <FieldRow>
            <Field.SingleSelect
              name={`${variant}.badges.${badge}.productId`}
              options={own}
              required
            />
            <Field.Text name={`${variant}.badges.${badge}.badgeText`} />
            <Field.Text name={`${variant}.badges.${badge}.badgeType`} />
          </FieldRow>
        )}
      </Field.RowList>
      {/* Badge styles are edited as JSON, because each app defines their shape. */}
      <ParsedText<unknown>
        name={`${variant}.uiConfig.badgeStyles`}
        print={(styles) => (styles === undefined ? '' : JSON.stringify(styles))}
        parse={(text): unknown => (text.trim() ? JSON.parse(text) : undefined)}
      />
    </Stack>
  );
}
