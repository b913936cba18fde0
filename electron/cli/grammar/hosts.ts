import type { Command } from './command.ts';

export const HOST_FLAGS = {};

export const HOST_COMMANDS: Record<string, Command> = {};
