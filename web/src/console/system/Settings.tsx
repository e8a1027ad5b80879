// The form is drawn from the document: each value's type chooses its input. So a new setting can be
// edited at once, under its own name until it is given words.

import { Button, Group, Stack, TextInput } from '@mantine/core';
import { Fragment, useState, type ReactNode } from 'react';
import type { Schemas } from '../../shared/api';
import { Loaded } from '../../shared/states';
import { client, hooks } from '../api';
import { Beside, Form, Section } from '../form';
import { useField, type FieldProps } from '../form/field';
import { Enum, Numeral, OneOf, Parsed, Text, Toggle, Words } from '../form/inputs';
import { Rows } from '../form/layout';
import { readNumberList } from '../form/numbers';
import { isRecord, valueAt } from '../form/values';
import { Tabs } from '../kit/address';
import { Page, Panel } from '../kit/Page';
import { useMay } from '../roles';
import { lookUp, useT } from '../words';

type Document = Schemas['SettingsDocument'];

/** What each tab holds. The first also takes whatever no tab names. */
const TABS = {
  general: [],
  discovery: ['feed', 'interactions', 'trending', 'picks'],
  publishing: ['review', 'uploads', 'playback'],
  money: ['unlocks', 'freeTrial', 'rewards', 'payments', 'grants', 'transfer'],
  community: ['community', 'experience'],
  signIn: ['accounts', 'sms', 'oidc'],
} satisfies Record<string, (keyof Document)[]>;

const TIME_ZONES = Intl.supportedValuesOf('timeZone').map((value) => ({ value, label: value }));

/** The settings whose value alone does not tell how to edit them. */
const SPECIAL: Partial<Record<string, (field: FieldProps) => ReactNode>> = {
  timeZone: (field) => <OneOf {...field} options={TIME_ZONES} searchable />,
  'picks.model': (field) => <Enum {...field} of="PicksModel" />,
  'rewards.checkInCoins': (field) => (
    <Parsed<number[]> {...field} print={(coins = []) => coins.join(', ')} parse={readNumberList} />
  ),
  'review.modelTemperature': (field) => <Numeral {...field} decimals={2} />,
  'grants.adminCoinsPerDay': (field) => <Numeral {...field} />,
  'grants.adminVipDaysPerDay': (field) => <Numeral {...field} />,
  'experience.levels': (field) => <Pairs {...field} text="name" number="experience" />,
  'sms.senders': (field) => <SmsSenders {...field} />,
  'playback.cdnWeights': (field) => <Pairs {...field} text="id" number="weight" />,
};

/** Every issuer of ID tokens has the same words, whatever it is called. */
function wordsOf(path: string) {
  const key = `settingNames.${path.replace(/^oidc\.[^.]+\./, 'oidc.')}`;
  return lookUp(key) ?? lookUp(`${key}.section`) ?? path.split('.').at(-1) ?? path;
}

export default function Settings() {
  const t = useT();
  const settings = hooks.useQuery('get', '/v1/admin/settings');
  const named: string[] = ['version', ...Object.values(TABS).flat()];
  const tabsOf = (document: Document) =>
    Object.entries(TABS).map(([value, areas]) => {
      const names =
        areas.length > 0 ? areas : Object.keys(document).filter((name) => !named.includes(name));
      return {
        value,
        label: t(`settings.tabs.${value as keyof typeof TABS}`),
        content: <Areas document={document} names={names} />,
      };
    });
  return (
    <Page title={t('settings.title')} hint={t('settings.hint')}>
      <Loaded query={settings}>{(document) => <Tabs tabs={tabsOf(document)} />}</Loaded>
    </Page>
  );
}

function Areas({ document, names }: { document: Document; names: string[] }) {
  const t = useT();
  const isAdmin = useMay()('ADMIN');
  return (
    <Panel>
      <Form
        saved={document}
        readOnly={!isAdmin}
        submit={({ changes }) => client.PATCH('/v1/admin/settings', { body: changes })}
        done={t('saved')}
      >
        {/* Types come from what is saved, since an input that was emptied has none. */}
        {(values) => (
          <Inputs
            shape={{ ...document, oidc: { ...values.oidc, ...document.oidc } }}
            paths={names}
          />
        )}
      </Form>
    </Panel>
  );
}

function Inputs({ shape, paths }: { shape: object; paths: string[] }) {
  const kindOf = (path: string) => {
    const value = valueAt(shape, path);
    if (isRecord(value)) return 'section';
    if (typeof value === 'boolean') return 'switch';
    return Array.isArray(value) ? 'list' : 'plain';
  };
  const inputs = (kind: ReturnType<typeof kindOf>) =>
    paths
      .filter((path) => kindOf(path) === kind)
      .map((path) => <Fragment key={path}>{inputFor(shape, path)}</Fragment>);
  const plain = inputs('plain');
  return (
    <>
      {inputs('switch')}
      {plain.length > 0 && <div className="settings-grid">{plain}</div>}
      {inputs('list')}
      {inputs('section')}
    </>
  );
}

function inputFor(shape: object, name: string) {
  const value = valueAt(shape, name);
  const field = { name, label: wordsOf(name) };
  const special = SPECIAL[name];
  if (special) return special(field);
  if (typeof value === 'boolean') return <Toggle {...field} />;
  if (typeof value === 'number')
    return <Numeral {...field} decimals={name.includes('.weights.') ? 4 : 0} />;
  if (Array.isArray(value)) return <Words {...field} />;
  if (!isRecord(value)) return <Text {...field} />;
  return (
    <Stack role="group" aria-label={field.label}>
      <Section title={field.label} minor={name.includes('.')} />
      <Inputs shape={shape} paths={Object.keys(value).map((key) => `${name}.${key}`)} />
      {name === 'oidc' && <AddIssuer />}
    </Stack>
  );
}

function Pairs({ text, number, ...field }: FieldProps & { text: string; number: string }) {
  return (
    <Rows {...field} blank={{ [text]: '', [number]: 0 }}>
      {(place) => (
        <Beside>
          <Text name={`${field.name}.${place}.${text}`} hint="" required />
          <Numeral name={`${field.name}.${place}.${number}`} required />
        </Beside>
      )}
    </Rows>
  );
}

function SmsSenders(field: FieldProps) {
  return (
    <Rows {...field} blank={{ countries: [] }}>
      {(place) => (
        <Beside>
          <Words name={`${field.name}.${place}.countries`} />
          {['senderId', 'originationNumber', 'entityId', 'templateId'].map((key) => (
            <Text key={key} name={`${field.name}.${place}.${key}`} />
          ))}
        </Beside>
      )}
    </Rows>
  );
}

function AddIssuer() {
  const t = useT();
  const [issuers = {}, setIssuers] = useField<Document['oidc']>({ name: 'oidc' });
  const [name, setName] = useState('');
  const add = () => {
    setIssuers({
      ...issuers,
      [name]: { clientIds: [], issuers: [], jwksUrl: '', requireNonce: false },
    });
    setName('');
  };
  return (
    <Group align="flex-end" gap="xs">
      <TextInput
        label={t('settings.newIssuer')}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Button variant="default" disabled={!/^[\w-]+$/.test(name) || name in issuers} onClick={add}>
        {t('add')}
      </Button>
    </Group>
  );
}
