import { Box, Button, Group, Input, Paper, Stack, Title } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { RowControls } from '../components/RowControls';
import { useT } from '../translations';
import { useField, type FieldProps } from './field';

/** Lays inputs out side by side, and wraps them when there is no room. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="beside">{children}</div>;
}

export function Section({ title, minor }: { title: string; minor?: boolean }) {
  return (
    <Title
      order={minor ? 3 : 2}
      size={minor ? 'h6' : 'h5'}
      c={minor ? 'dimmed' : undefined}
      className="section"
    >
      {title}
    </Title>
  );
}

interface RowListProps extends FieldProps {
  /** The row that the Add button appends. If it is absent, there is no button. */
  blank?: object;
  children: (index: number) => ReactNode;
}

/** Edits a list in which each row has its own inputs. */
export function RowList({ blank, children, ...field }: RowListProps) {
  const t = useT();
  const [rows = [], set, props] = useField<object[]>(field);
  return (
    <Input.Wrapper
      {...props}
      labelElement="div"
      role="group"
      aria-invalid={!!props.error}
      tabIndex={-1}
      aria-label={props.label}
      inputWrapperOrder={['label', 'description', 'error', 'input']}
    >
      <Stack gap="xs" mt={6} align="flex-start">
        {rows.map((_, index) => (
          <Paper key={index} withBorder p="sm" w="100%">
            <Group align="flex-start" justify="flex-end" gap="xs">
              <Box flex="1 1 220px" miw={0}>
                {children(index)}
              </Box>
              <RowControls
                rows={rows}
                index={index}
                name={`${props.label} ${index + 1}`}
                onChange={set}
              />
            </Group>
          </Paper>
        ))}
        {blank && (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconPlus size={14} />}
            aria-label={t('addTo', { name: props.label })}
            onClick={() => set([...rows, blank])}
          >
            {t('add')}
          </Button>
        )}
      </Stack>
    </Input.Wrapper>
  );
}
