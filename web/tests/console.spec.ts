import { expect } from '@playwright/test';
import { button, field, link, test } from './support/fixtures.ts';

test('an edit conflict says so, and keeps what was typed', async ({ stack, consoleAs }) => {
  const video = '/v1/admin/videos/harbour';
  await stack.call('PUT', video, { title: 'The harbour' });
  const editor = await consoleAs('EDITOR');
  await editor.goto('/console/videos/harbour');
  await field(editor, 'Title').fill('My title');

  await stack.call('PATCH', video, { description: 'Their description' });
  await button(editor, 'Save').click();
  const conflict = editor.getByRole('alert').filter({ hasText: 'Someone else has saved this' });
  await expect(conflict).toContainText('They changed: Description');
  await expect(field(editor, 'Title')).toHaveValue('My title');
  expect(await stack.call('GET', video)).toMatchObject({ title: 'The harbour' });

  await button(editor, 'Save over their version').click();
  await expect
    .poll(() => stack.call('GET', video))
    .toMatchObject({ title: 'My title', description: 'Their description' });
});

test('the console stays in Chinese once chosen, and signing out ends the session', async ({
  consoleAs,
}) => {
  const reviewer = await consoleAs('REVIEWER');
  await button(reviewer, 'Language').click();
  await reviewer.getByRole('menuitem', { name: '简体中文' }).click();
  await expect(reviewer.getByRole('heading', { name: '概览' })).toBeVisible();

  await reviewer.reload();
  await expect(link(reviewer, '审核队列')).toBeVisible();
  await expect(reviewer.locator('html')).toHaveAttribute('lang', 'zh-CN');

  await button(reviewer, 'reviewer 的账号').click();
  const signingOut = reviewer.waitForRequest('**/v1/admin/me/session');
  await reviewer.getByRole('menuitem', { name: '退出登录' }).click();
  const headers = await (await signingOut).allHeaders();
  await expect(reviewer.getByRole('heading', { name: '登录控制台' })).toBeVisible();
  const reply = await reviewer.request.get('/v1/admin/me', { headers });
  expect(reply.status()).toBe(401);
});
