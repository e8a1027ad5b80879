import { Badge, Group } from '@mantine/core';
import { useEnum, type EnumName, type EnumValue } from '../words';

type AnyValue = { [Name in EnumName]: EnumValue<Name> }[EnumName];

const TONES: Record<string, AnyValue[]> = {
  teal: [
    'APPROVED',
    'LIVE',
    'ACTIVE',
    'ON',
    'PASSED',
    'HEALTHY',
    'PAID',
    'GRANTED',
    'COMPLETED',
    'DELIVERED',
    'VISIBLE',
    'DONE',
    'UPHELD',
    'AGREES',
  ],
  yellow: [
    'PENDING',
    'WAITING',
    'HELD',
    'HOLD',
    'UNCHECKED',
    'RETRYING',
    'NOT_TODAY',
    'VIDEOS_WAITING',
    'RULES_CHANGED',
    'OPEN',
    'DIFFERS',
    'ORPHANED',
  ],
  blue: [
    'CHECKING',
    'TRANSCODING',
    'PUBLISHING',
    'RUNNING',
    'SCHEDULED',
    'FRESH',
    'REBUILD_REQUESTED',
  ],
  red: [
    'REJECTED',
    'FAILED',
    'REMOVED',
    'FLAGGED',
    'REFUSE',
    'DISABLED',
    'MISSING',
    'INCOMPLETE',
    'BAD_SIGNATURE',
    'GIVEN_UP',
    'REFUNDED',
    'REVOKED',
  ],
};

const toneOf = (value: string) =>
  Object.keys(TONES).find((tone) => TONES[tone]?.some((one) => one === value)) ?? 'gray';

interface Props<Name extends EnumName> {
  of: Name;
  value: EnumValue<Name> | null | undefined;
  color?: string;
}

/** An enum's value in words, coloured by whether it is good news. */
export function Tag<Name extends EnumName>({ of, value, color }: Props<Name>) {
  const { nameOf } = useEnum(of);
  return value ? <Badge color={color ?? toneOf(value)}>{nameOf(value)}</Badge> : '—';
}

export function Tags<Name extends EnumName>(props: { of: Name; values: EnumValue<Name>[] }) {
  return (
    <Group gap={4} miw={120}>
      {props.values.map((value) => (
        <Tag key={value} of={props.of} value={value} color="gray" />
      ))}
    </Group>
  );
}
