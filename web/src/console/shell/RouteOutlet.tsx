import { IconLock, IconMapQuestion } from '@tabler/icons-react';
import { Component, Suspense, type ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { Empty, Failure, Loading } from '../../shared/states';
import { useHasRole } from '../roles';
import { useT } from '../translations';
import { ROUTES } from './routes';

/**
 * Catches rendering errors and offers a reload. The usual cause is a page whose code a release has
 * replaced.
 */
class ErrorBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? (
      <Failure error={error} onRetry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}

/** Shows the page that the URL names, if the member may open it. */
export function RouteOutlet() {
  const t = useT();
  const hasRole = useHasRole();
  return (
    <ErrorBoundary>
      <Suspense fallback={<Loading />}>
        <Switch>
          {ROUTES.map(({ path, roles = [], screen: Content }) => (
            <Route key={path} path={path}>
              {hasRole(...roles) ? (
                <Content />
              ) : (
                <Empty icon={IconLock} title={t('problems.ROLE_REQUIRED')} />
              )}
            </Route>
          ))}
          <Route>
            <Empty icon={IconMapQuestion} title={t('noSuchPage')} />
          </Route>
        </Switch>
      </Suspense>
    </ErrorBoundary>
  );
}
