import { expect } from '@playwright/test';
import { button, link, test } from './support/fixtures.ts';

test('the feed asks again for a lost page, with the same X-Request-ID', async ({
  stack,
  viewer,
}) => {
  // There are more than two pages of videos, so a read that advanced would return other videos.
  for (let number = 1; number <= 25; number++) {
    await stack.call('PUT', `/v1/admin/videos/short-${number}`, { title: `Short ${number}` });
  }
  await stack.call('POST', '/v1/admin/feed/rebuild');
  await stack.drain();

  const reads: { requestId?: string; source: string; titles: string[] }[] = [];
  await viewer.route(/\/v1\/feed\?/, async (route) => {
    const response = await route.fetch();
    const { source, items } = (await response.json()) as {
      source: string;
      items: { title: string }[];
    };
    const requestId = route.request().headers()['x-request-id'];
    reads.push({ requestId, source, titles: items.map(({ title }) => title) });
    // The server answers the first request, but the browser never receives that answer.
    await (reads.length === 1 ? route.abort('connectionreset') : route.fulfill({ response }));
  });
  await viewer.goto('/');
  await expect(button(viewer, 'Like')).toBeVisible();

  const [lost, repeated] = reads;
  expect(lost?.requestId).toBeTruthy();
  expect(lost?.source).toBe('QUEUE');
  expect(repeated).toEqual(lost);
  await expect(viewer.getByRole('article')).toHaveAccessibleName(lost?.titles[0] ?? '');
});

test('a buyer who opened localhost comes back there from the sandbox', async ({
  stack,
  viewer,
}) => {
  const pack = { title: '100 coins', amountMinor: 499, currency: 'USD', coins: 100 };
  await stack.call('PUT', '/v1/admin/products/coins-100', pack);
  await viewer.goto(`${stack.urlByName}/wallet`);
  await button(viewer, 'Get coins').click();
  await button(viewer, 'Buy for $4.99').click();
  await button(viewer, 'Pay').click();
  await viewer.waitForURL('**/orders/*');
  expect(new URL(viewer.url()).origin).toBe(stack.urlByName);
  await expect(viewer.getByText('Payment received')).toBeVisible();
});

test('the viewer switches to Chinese, and stays so', async ({ viewer }) => {
  await viewer.goto('/me');
  await button(viewer, '简体中文').click();
  await expect(link(viewer, '钱包')).toBeVisible();

  await viewer.reload();
  await expect(button(viewer, '登录')).toBeVisible();
  await expect(viewer.locator('html')).toHaveAttribute('lang', 'zh-CN');
});
