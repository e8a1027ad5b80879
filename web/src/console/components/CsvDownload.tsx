import { IconDownload } from '@tabler/icons-react';
import { useT } from '../translations';
import { ActionButton } from './ActionButton';

/** Downloads a CSV report. It uses `fetch`, because a plain link cannot send the token. */
export function CsvDownload({
  read,
}: {
  read: () => Promise<{ data?: Blob; response: Response }>;
}) {
  const t = useT();
  const save = async () => {
    const { data = new Blob(), response } = await read();
    const link = document.createElement('a');
    const disposition = response.headers.get('Content-Disposition') ?? '';
    link.download = /filename="?([^";]+)/.exec(disposition)?.[1] ?? 'report.csv';
    link.href = URL.createObjectURL(data);
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <ActionButton run={save} leftSection={<IconDownload size={16} />}>
      {t('downloadCsv')}
    </ActionButton>
  );
}
