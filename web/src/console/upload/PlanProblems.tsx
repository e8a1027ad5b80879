import { Alert } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { useT } from '../translations';
import type { Plan } from './use-plan';

/** A problem may concern a thousand files, and the first few show what is wrong. */
const MAX_LISTED = 12;

function shortened(items: (string | number)[]) {
  const listed = items.slice(0, MAX_LISTED).map(String);
  return items.length > MAX_LISTED ? [...listed, '…'] : listed;
}

export function PlanProblems({
  problems,
  isError,
}: {
  problems: Plan['errors'];
  isError?: boolean;
}) {
  const t = useT();
  return problems.map(({ code, files, episodeNumbers }, index) => (
    <Alert
      key={index}
      py="xs"
      icon={<IconAlertTriangle />}
      color={isError ? 'red' : 'yellow'}
      role={isError ? 'alert' : 'status'}
      tabIndex={-1}
    >
      {t(`enums.FolderProblemCode.${code}`, {
        files: shortened(files),
        numbers: shortened(episodeNumbers),
      })}
    </Alert>
  ));
}
