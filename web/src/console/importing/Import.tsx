import { Accordion, Progress, Stack } from '@mantine/core';
import { useState } from 'react';
import { ApiError } from '../../shared/api';
import { Beside, fieldsOf, Form } from '../form';
import { useField } from '../form/field';
import { Action } from '../kit/Action';
import { Page, Panel } from '../kit/Page';
import { useMay } from '../roles';
import { FileDrop } from '../upload/FileDrop';
import { useEnum, useT } from '../words';
import { Outcome } from './Outcome';
import {
  readSheet,
  runImport,
  type Kind,
  type Reading,
  type Sheet,
  type Totals,
} from './run-import';

type Choices = Reading & { kind: Kind };

/** A preview. What is imported is exactly what it read, whatever the form says since. */
interface Run {
  file: File;
  kind: Kind;
  sheet: Sheet;
  totals: Totals;
  isDone?: boolean;
}

const Field = fieldsOf<Choices>();
const INITIAL: Choices = { kind: 'videos' };

const takesMovedAt = (kind: Kind) => kind === 'users' || kind === 'balances';

export default function Import() {
  const t = useT();
  const [file, setFile] = useState<File>();
  const [run, setRun] = useState<Run>();
  const [progress, setProgress] = useState<number>();

  const send = (kind: Kind, sheet: Sheet, dryRun: boolean) =>
    runImport(kind, sheet, dryRun, setProgress).finally(() => setProgress(undefined));

  const preview = async (choices: Choices) => {
    setRun(undefined);
    if (!file) throw new ApiError({ code: 'NO_FILE' });
    const { kind, movedAt, ...reading } = choices;
    const query = takesMovedAt(kind) ? { ...reading, movedAt } : reading;
    const sheet = await readSheet(kind, file, query);
    setRun({ file, kind, sheet, totals: await send(kind, sheet, true) });
  };

  const choose = ([chosen]: File[]) => {
    setFile(chosen);
    setRun(undefined);
  };

  return (
    <Page title={t('importing.title')} hint={t('importing.hint')}>
      <Panel>
        <Form
          saved={INITIAL}
          submit={({ values }) => preview(values)}
          label={t('importing.preview')}
        >
          <KindField />
          <FileDrop
            label={t('importing.choose')}
            chosen={file}
            hint={t('importing.formats')}
            onFiles={choose}
            disabled={progress !== undefined}
          />
          <ReadingFields />
        </Form>
      </Panel>
      {progress !== undefined && (
        <Progress value={progress * 100} animated aria-label={t('importing.title')} />
      )}
      {run && (
        <Outcome
          title={t(run.isDone ? 'importing.done' : 'importing.previewOf', { name: run.file.name })}
          notices={run.sheet.notices}
          totals={run.totals}
          action={
            !run.isDone &&
            run.totals.outcomes.CREATED + run.totals.outcomes.UPDATED > 0 && (
              <Action
                variant="filled"
                run={async () =>
                  setRun({ ...run, totals: await send(run.kind, run.sheet, false), isDone: true })
                }
                ask={{
                  title: t('importing.ask', { name: run.file.name }),
                  body: t('importing.warning', run.totals.outcomes),
                }}
              >
                {t('importing.run')}
              </Action>
            )
          }
        />
      )}
    </Page>
  );
}

function KindField() {
  const t = useT();
  const isAdmin = useMay()('ADMIN');
  const [kind = 'videos'] = useField<Kind>({ name: 'kind' });
  const kinds = useEnum('ImportKind').options.filter(
    ({ value }) => isAdmin || value === 'videos' || value === 'dramas',
  );
  return (
    <>
      {' '}
      <Field.OneOf
        name="kind"
        label={t('importing.kind')}
        hint={t(`importing.columns.${kind}`)}
        options={kinds}
      />
      {takesMovedAt(kind) && <Field.Moment name="movedAt" />}
    </>
  );
}

/** For a file that the reader will not guess at. Its messages call these by their flags. */
function ReadingFields() {
  const t = useT();
  const none = t('importing.detect');
  return (
    <Accordion variant="contained">
      <Accordion.Item value="reading">
        <Accordion.Control fz="sm">{t('importing.options')}</Accordion.Control>
        <Accordion.Panel>
          <Stack>
            <Field.LongText name="map" hint={`--map · ${t('hints.map')}`} />
            <Beside>
              <Field.Enum name="dateOrder" hint="--date-order" of="DateOrder" none={none} />
              <Field.Enum name="decimal" hint="--decimal" of="DecimalMark" none={none} />
              <Field.Enum name="phones" hint="--phones" of="PhoneStyle" none={none} />
            </Beside>
            <Beside>
              <Field.Enum
                name="duplicates"
                hint="--duplicates"
                of="Keep"
                none={t('importing.refuseBoth')}
              />
              <Field.Text name="sheet" hint="--sheet" placeholder={none} />
              <Field.Text name="encoding" hint="--encoding" placeholder={none} />
            </Beside>
          </Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
