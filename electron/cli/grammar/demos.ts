import type { Command } from './command.ts';

export const DEMO_FLAGS = {};

export const DEMO_COMMANDS: Record<string, Command> = {};
