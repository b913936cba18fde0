import type { Command } from './command.ts';

export const CHECK_FLAGS = {};

export const CHECK_COMMANDS: Record<string, Command> = {};
