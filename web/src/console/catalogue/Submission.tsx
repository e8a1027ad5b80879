import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Schemas } from '../../shared/api';
import { Panel } from '../components/Page';
import { Form } from '../form';
import { useT } from '../translations';
import type { PlanOptions } from '../upload/use-plan';
import { useUploads, type Uploads } from '../upload/use-uploads';

interface Props<T> extends PlanOptions {
  initial: T;
  submit: (values: T, uploads: Uploads) => Promise<{ data?: Schemas['ReviewState'] }>;
  children: (values: T, uploads: Uploads) => ReactNode;
}

/** Uploads the chosen files, submits them for review, and then opens that review. */
export function Submission<T extends object>({
  initial,
  submit,
  children,
  ...planOptions
}: Props<T>) {
  const t = useT();
  const [, navigate] = useLocation();
  const uploads = useUploads(planOptions);
  return (
    <Panel>
      <Form
        saved={initial}
        hasUnsavedFiles={uploads.plan.files.length > 0}
        submit={({ values }) => submit(values, uploads)}
        label={t('upload.submit')}
        done={t('upload.submitted')}
        onDone={({ data }) => navigate(`/reviews/${data?.id ?? ''}`)}
      >
        {(values) => children(values, uploads)}
      </Form>
    </Panel>
  );
}
