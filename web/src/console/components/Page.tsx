import {
  Anchor,
  Box,
  Button,
  Group,
  Paper,
  Stack,
  Text,
  Title,
  type ButtonProps,
} from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconChevronLeft } from '@tabler/icons-react';
import { useId, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useT, type Label } from '../translations';

interface PageProps {
  title: string;
  hint?: string;
  /** The list that this page belongs to. */
  parent?: { to: string; title: string };
  status?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, hint, parent, status, actions, children }: PageProps) {
  useDocumentTitle(`${title} · Matinee`);
  return (
    <Stack gap="lg">
      <Group justify="space-between" align="flex-end">
        <Stack gap={4} align="flex-start" miw={0}>
          {parent && (
            <Anchor component={Link} href={parent.to} size="sm" c="dimmed" className="back">
              <IconChevronLeft size={14} /> {parent.title}
            </Anchor>
          )}
          <Group gap="sm">
            <Title order={1} size="h2" lineClamp={2}>
              {title}
            </Title>
            {status}
          </Group>
          {hint && (
            <Text size="sm" c="dimmed">
              {hint}
            </Text>
          )}
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

interface PanelProps {
  title?: string;
  hint?: string;
  actions?: ReactNode;
  /** Whether the content has no padding, as a table needs. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, hint, actions, flush, children }: PanelProps) {
  const id = useId();
  return (
    <Paper component="section" withBorder miw={0} aria-labelledby={title && id}>
      {(title ?? actions) && (
        <Group justify="space-between" p="md" pb={flush ? 'xs' : 0}>
          {title && (
            <div>
              <Title id={id} order={2} size="h5">
                {title}
              </Title>
              {hint && (
                <Text size="xs" c="dimmed">
                  {hint}
                </Text>
              )}
            </div>
          )}
          {actions}
        </Group>
      )}
      <Box p={flush ? 0 : 'md'}>{children}</Box>
    </Paper>
  );
}

interface SidebarLayoutProps {
  aside: ReactNode;
  /** Whether the narrow column goes above the main one on a phone. */
  asideFirst?: boolean;
  children: ReactNode;
}

/** Lays out a main column with a narrow one beside it, or beneath it on a phone. */
export function SidebarLayout({ aside, asideFirst, children }: SidebarLayoutProps) {
  return (
    <div className="with-aside" data-aside-first={asideFirst}>
      <Stack miw={0}>{children}</Stack>
      <Stack miw={0}>{aside}</Stack>
    </div>
  );
}

/** Shows labelled values, and leaves out the empty ones. */
export function DescriptionList({ of }: { of: Partial<Record<Label, ReactNode>> }) {
  const t = useT();
  const known = Object.entries(of).filter(([, value]) => Boolean(value) || value === 0);
  return (
    <dl className="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{t(`labels.${label as Label}`)}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function LinkButton({ to, ...restProps }: ButtonProps & { to: string }) {
  return <Button component={Link} href={to} {...restProps} />;
}
