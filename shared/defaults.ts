// The options' choices and defaults, apart from their schemas so that the window need not load zod.

export const TRANSPORT_MODES = ['autoDetect', 'streamableHttp', 'sse'] as const;
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;
export const NO_PROXY = 'none';

export const DEFAULTS = {
  shutdownTimeout: 5000,
  connectionTimeout: 30_000,
  defaultReconnectionInterval: 1000,
  maxReconnectionAttempts: 2,
  startupTimeout: 120_000,
  requestTimeout: 60_000,
  maxRequestDuration: 3_600_000,
  maxMessageSize: 256 * 2 ** 20,
} as const;

/** Digits become a number; anything else stays as typed, for validation to name. */
export function numberOrText(typed: string): number | string {
  return /^\s*\d{1,15}\s*$/.test(typed) ? Number(typed) : typed;
}

export function defaultStdioName(command: string): string {
  return `stdio-${(command.split(/[\\/]/).at(-1) ?? '').replace(/[\s.]+/g, '-')}`;
}
