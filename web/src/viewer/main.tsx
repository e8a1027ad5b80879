import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './shell/global.css';

import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { setUpI18n } from '../shared/i18n';
import { mount } from '../shared/mount';
import { App } from './App';
import { queryClient } from './backend/api';
import { startReporting } from './backend/interactions';
import { theme } from './shell/theme';
import { en } from './translations/en';
import { zh } from './translations/zh';

setUpI18n('viewer', { en, zh });
startReporting();

mount(
  <QueryClientProvider client={queryClient}>
    <MantineProvider theme={theme} forceColorScheme="dark">
      <Notifications position="top-center" limit={2} />
      <App />
    </MantineProvider>
  </QueryClientProvider>,
);
