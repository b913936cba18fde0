import type { Command } from './command.ts';

export const AUTHORIZATION_FLAGS = {};

export const AUTHORIZATION_COMMANDS: Record<string, Command> = {};
