import type { Command } from './command.ts';

export const RELAY_FLAGS = {};

export const RELAY_COMMANDS: Record<string, Command> = {};
