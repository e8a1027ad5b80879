import { Anchor, Avatar, Group, Text } from '@mantine/core';
import { IconPhoto } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useFormat } from '../../shared/format';
import { useMoney } from '../../shared/money';
import { useMay } from '../roles';

export function Money({ minor, currency }: { minor: number; currency: string }) {
  const money = useMoney();
  return money(minor, currency);
}

export function Percent({ share }: { share: number }) {
  return useFormat().percent(share);
}

export function Time({ at, ago }: { at: string | null | undefined; ago?: boolean }) {
  const format = useFormat();
  if (!at) return '—';
  return (
    <time dateTime={at} title={at}>
      {ago ? format.ago(at) : format.dateTime(at)}
    </time>
  );
}

/** Something that a machine made up, for copying. */
export function Code({ children }: { children: string | null | undefined }) {
  return <span className="code">{children || '—'}</span>;
}

export function TextLink({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Anchor component={Link} href={to} inherit>
      {children}
    </Anchor>
  );
}

/** A link only for those who may follow it. */
export function UserLink({
  id,
  name = id,
}: {
  id: string | null | undefined;
  name?: string | null;
}) {
  const mayOpen = useMay()('SUPPORT');
  return id && mayOpen ? <TextLink to={`/users/${id}`}>{name}</TextLink> : (name ?? '—');
}

interface NamedProps {
  title: string | null | undefined;
  /** Shown beneath the title, or in its place. */
  id: string;
  to?: string;
  /** `null` keeps the picture's place. */
  picture?: string | null;
  landscape?: boolean;
}

/** The first cell of a row: what the thing is called, and the way to it. */
export function Named({ title, id, to, picture, landscape }: NamedProps) {
  const name = { fw: 500, size: 'sm', lineClamp: 2, children: title || id };
  return (
    <Group gap="sm" wrap="nowrap">
      {picture !== undefined && (
        <Avatar
          src={picture}
          alt=""
          radius="sm"
          w={landscape ? 120 : 36}
          miw={landscape ? 120 : 36}
          h={48}
        >
          <IconPhoto size={18} stroke={1.5} />
        </Avatar>
      )}
      <div className="prose">
        {to ? <Anchor component={Link} href={to} c="bright" {...name} /> : <Text {...name} />}
        {title && (
          <Text size="xs" c="dimmed">
            {id}
          </Text>
        )}
      </div>
    </Group>
  );
}

/** Free text in a table, which wraps where the other cells do not. */
export function Prose({ children }: { children: ReactNode }) {
  return <div className="prose">{children || '—'}</div>;
}
