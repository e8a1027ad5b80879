import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './shell/global.css';

import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { Router } from 'wouter';
import { setUpI18n } from '../shared/i18n';
import { mount } from '../shared/mount';
import { forgetViewer } from './account/sign-in';
import { App } from './App';
import { queryClient, startRefreshing } from './backend/api';
import { startReporting } from './backend/interactions';
import { watchSession } from './backend/session';
import { noteReturnFromCheckout } from './money/checkout';
import { go } from './shell/history';
import { theme } from './shell/theme';
import { en } from './translations/en';
import { zh } from './translations/zh';

setUpI18n('viewer', { en, zh });
startReporting();
startRefreshing();
watchSession(forgetViewer);
noteReturnFromCheckout();

mount(
  <QueryClientProvider client={queryClient}>
    <MantineProvider theme={theme} forceColorScheme="dark">
      <Notifications position="top-center" limit={2} />
      <Router aroundNav={(_navigate, to, how) => go(to, how)}>
        <App />
      </Router>
    </MantineProvider>
  </QueryClientProvider>,
);
