// The flags that belong to no one feature. A command names those that it takes in its `borrows`.
import { toggle, value } from './flag.ts';

export const COMMON_FLAGS = {
  capture: value('FILE', 'record the traffic, known secrets masked; adds to an existing capture'),
  format: value('FORMAT', 'text, json, sarif or html; --json is short for --format json'),
  json: toggle('print JSON'),
  reveal: toggle('print secrets unmasked'),
  help: { ...toggle('explain a command'), short: 'h' },
  version: { ...toggle("print Porthole's version"), short: 'v' },
};
