import { ActionIcon, Group } from '@mantine/core';
import { IconArrowDown, IconArrowUp, IconX } from '@tabler/icons-react';
import { useT } from '../translations';

interface Props<Row> {
  rows: Row[];
  index: number;
  /** The row's name, which screen readers announce with each of its buttons. */
  name: string;
  onChange: (rows: Row[]) => void;
}

/** Moves or removes one row of a list. Unlike dragging, it works by keyboard. */
export function RowControls<Row>({ rows, index, name, onChange }: Props<Row>) {
  const t = useT();
  const others = rows.toSpliced(index, 1);
  const movedTo = (to: number) => others.toSpliced(to, 0, ...rows.slice(index, index + 1));
  const buttons = [
    { label: 'moveUp', Icon: IconArrowUp, to: index - 1, disabled: index === 0 },
    { label: 'moveDown', Icon: IconArrowDown, to: index + 1, disabled: index === others.length },
    { label: 'removeRow', Icon: IconX, to: undefined, disabled: false },
  ] as const;
  return (
    <Group gap={2} wrap="nowrap" className="row-controls">
      {buttons.map(({ label, Icon, to, disabled }) => (
        <ActionIcon
          key={label}
          variant="subtle"
          color="gray"
          aria-label={t(label, { name })}
          disabled={disabled}
          onClick={() => onChange(to === undefined ? others : movedTo(to))}
        >
          <Icon size={16} />
        </ActionIcon>
      ))}
    </Group>
  );
}
