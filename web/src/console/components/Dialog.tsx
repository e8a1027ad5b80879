import { Button, Modal, type ButtonProps } from '@mantine/core';
import { useDisclosure, useWindowEvent } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { confirmLeave } from '../form/unsaved';
import { useT } from '../translations';

interface DialogProps {
  title: string;
  opened: boolean;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ wide, onClose, ...props }: DialogProps) {
  const t = useT();
  const close = () => confirmLeave(onClose, '[role=dialog]');

  // Mantine's own Escape handler would also close this dialog when a confirmation is open above it.
  useWindowEvent(
    'keydown',
    ({ key, target, isComposing }) => {
      const isOurs = (target as Element).matches(
        'body, .dialog :not([data-mantine-stop-propagation=true])',
      );
      const isCovered = document.querySelector('[role=dialog]:not(.dialog *)');
      if (props.opened && key === 'Escape' && isOurs && !isCovered && !isComposing) close();
    },
    { capture: true },
  );

  return (
    <Modal
      {...props}
      size={wide ? 'xl' : 'md'}
      onClose={close}
      closeOnClickOutside={false}
      closeOnEscape={false}
      className="dialog"
      closeButtonProps={{ 'aria-label': t('close') }}
    />
  );
}

interface ButtonDialogProps extends Omit<ButtonProps, 'children'> {
  label: string;
  title?: string;
  wide?: boolean;
  children: (close: () => void) => ReactNode;
}

/** Shows a button that opens a dialog. */
export function DialogButton({
  label,
  title = label,
  wide,
  children,
  ...restProps
}: ButtonDialogProps) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" {...restProps} onClick={open}>
        {label}
      </Button>
      <Dialog title={title} opened={opened} onClose={close} wide={wide}>
        {children(close)}
      </Dialog>
    </>
  );
}
