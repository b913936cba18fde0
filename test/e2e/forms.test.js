import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { packageScript } from '../support/paths.js';
import { openSchemas } from '../support/schemas.js';
import { scratchFolder } from '../support/scratch.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('nullable fields, references, and schemas with no plain properties', async () => {
  const ui = await openSchemas();
  await ui.choose('nullable');
  await ui.expectToSend('{}');
  for (const name of ['union', 'typed']) await ui.field(name).fill('abc');
  await ui.expectToSend('{"union":"abc","typed":"abc"}');
  await ui.field('union').fill('null');
  await ui.sendAs('typed', 'null');
  await ui.expectToSend('{"union":"null","typed":null}');
  await ui.sendAs('union', 'empty');
  await ui.sendAs('typed', 'not sent');
  await ui.expectToSend('{"union":""}');

  await ui.choose('references');
  await ui.field('role').selectOption('0');
  await ui.field('end').fill('ab');
  await expectSoon(ui.page.getByText('end must have a length of at least 3')).toBeVisible();
  await ui.expectToSend('{"role":0,"end":"ab"}');
  await ui.field('role').selectOption('');
  await ui.expectToSend('{"end":"ab"}');

  await ui.choose('anything');
  await ui.field('x').fill('[1, {"a": null}]');
  await ui.expectToSend('{"x":[1,{"a":null}]}');
  await ui.choose('either');
  await ui.field('id').fill('7');
  await ui.expectToSend('{"id":7}');
  await ui.field('Kind of input').selectOption({ label: 'email' });
  await ui.field('email').fill('a@b.example');
  await ui.expectToSend('{"email":"a@b.example"}');
});

test('what is empty, defaults, digits, and invalid JSON', async () => {
  const ui = await openSchemas();
  await ui.choose('optional');
  await ui.expectToSend('{"name":""}');
  await ui.press('Add an item: tags');
  await ui.press('Fill in: place');
  const optional = ['memo', 'count', 'tags[0]', 'place.city'];
  for (const name of optional) await ui.field(name).fill('1');
  await ui.expectToSend('{"name":"","memo":"1","count":1,"tags":["1"],"place":{"city":"1"}}');
  for (const name of optional) await ui.field(name).clear();
  await ui.expectToSend('{"name":""}');

  await ui.choose('toggles');
  await ui.field('limit').fill('5');
  await ui.field('limit').clear();
  await ui.expectToSend('{"sure":false}');
  await expectSoon(ui.field('limit')).toHaveValue('');
  for (const value of ['true', 'false']) {
    await ui.field('maybe').selectOption(value);
    await ui.expectToSend(`{"sure":false,"maybe":${value}}`);
  }

  await ui.run('wide');
  await ui.field('field_1999').fill('3');
  await ui.expectToSend('{"field_1999":3}');

  await ui.choose('numbers');
  for (const [name, digits] of Object.entries({ a: '-74.01', b: '1.0', c: '9007199254740993' })) {
    for (const [index, key] of digits.split('').entries()) {
      await ui.field(name).press(key);
      expect(await ui.field(name).inputValue()).toBe(digits.slice(0, index + 1));
    }
  }
  await ui.expectToSend('{"a":-74.01,"b":1.0,"c":9007199254740993}');

  await ui.choose('anything');
  await ui.field('x').fill('{"fresh":1}');
  await ui.expectToSend('{"x":{"fresh":1}}');
  await ui.field('x').fill('{"fresh":');
  await ui.press('Run');
  await expectSoon(ui.page.getByRole('alert')).toHaveText('x is not valid JSON');
  await expectSoon(ui.button('Send anyway')).toBeHidden();
  await ui.choose('nullable');
  await ui.expectToSend('{}');
  await ui.choose('anything');
  await expectSoon(ui.field('x')).toHaveValue('{"fresh":');
  await ui.filter('tool:anything');
  await expectSoon(ui.rows()).toHaveCount(1);
});

test('a schema with everything in it, invalid input on purpose, and arguments after a restart', async () => {
  const ui = await openSchemas();
  await ui.choose('create_order');
  await expectSoon(ui.page.getByRole('region', { name: 'Input' })).toContainText(
    /Create an order.*destructive.*closed world.*is not fetched/,
  );
  await ui.field('customer.email').fill('a@b.example');
  await ui.field('express').check();
  await ui.field('Kind of payment').selectOption({ label: 'invoice' });
  await ui.field('payment.days').fill('soon');
  await ui.press('Fill in: position');
  for (const index of [0, 1]) await ui.field(`position[${index}]`).fill(`${index}.50`);
  await ui.press('Add an entry: labels');
  await ui.page.keyboard.type('weight');
  await ui.page.keyboard.press('Tab');
  await ui.page.keyboard.type('12');
  await ui.press('Fill in: box');
  await ui.press('Add an item: box.inside');
  await ui.field('box.inside[0].name').fill('inner');
  await ui.press('Run');
  await expectSoon(ui.page.getByRole('alert')).toContainText('payment.days must be a number');
  await expectAccessible(ui);
  const order = (days) =>
    `{"customer":{"email":"a@b.example"},"extras":["express"],"payment":{"kind":"invoice","days":${days}},"position":[0.50,1.50],"labels":{"weight":12},"box":{"inside":[{"name":"inner"}]}}`;
  await ui.expectToSend(order('"soon"'), 'Send anyway');
  await ui.field('payment.days').fill('91');
  await expectSoon(ui.page.getByText('payment.days must be at most 90')).toBeVisible();
  await ui.expectToSend(order(91));
  await ui.quit();

  const again = await openSchemas({ home: ui.home });
  await again.choose('create_order');
  await expectSoon(again.field('box.inside[0].name')).toHaveValue('inner');
  await again.expectToSend(order(91));
  await again.press('Clear the arguments');
  await again.expectToSend('{"customer":{"email":""}}');
});

test('every tool of six real npm servers gets a field for each argument, with no fall back to JSON', async () => {
  const servers = [
    ['everything'],
    ['filesystem', scratchFolder()],
    ['memory'],
    ['sequential-thinking'],
    ['basic-vanillajs', '--stdio'],
    ['budget-allocator', '--stdio'],
  ].map(([name, ...args]) => nodeServer(packageScript(`server-${name}`), ...args));
  const ui = await openApp();
  const input = ui.page.getByRole('region', { name: 'Input' });
  for (const server of servers) {
    const [listed] = await Promise.all([porthole(['list', 'tools', '--json', ...commandOf(server)]), ui.add(server)]);
    const { tools } = listed.json();
    expect(tools.length).toBeGreaterThan(0);
    for (const { name, inputSchema } of tools) {
      await ui.choose(name);
      const labels = await input.locator('.schema-form > .field > .field-head > label').allTextContents();
      expect(labels).toEqual(Object.keys(inputSchema.properties ?? {}));
      await input
        .getByRole('button', { name: /^(Add an item|Fill in)/ })
        .evaluateAll((buttons) => buttons.map((button) => button.click()));
      expect(await input.textContent()).not.toContain('any JSON');
    }
  }
}, 120_000);
