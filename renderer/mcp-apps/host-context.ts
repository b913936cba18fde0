// What a view is told about the place where it is shown.
import type { McpUiDisplayMode, McpUiHostContext, McpUiStyles } from '@modelcontextprotocol/ext-apps/app-bridge';

export const TALLEST = 2000;
export const darkness = matchMedia('(prefers-color-scheme: dark)');

const COLOURS = {
  '--color-background-primary': '--background',
  '--color-background-secondary': '--sidebar',
  '--color-background-info': '--selection',
  '--color-background-warning': '--warning-wash',
  '--color-background-danger': '--error-wash',
  '--color-text-primary': '--text',
  '--color-text-secondary': '--dim',
  '--color-text-info': '--accent',
  '--color-text-success': '--ok',
  '--color-text-warning': '--warning',
  '--color-text-danger': '--error',
  '--color-border-primary': '--edge',
  '--color-border-secondary': '--line',
  '--color-ring-primary': '--accent',
};

export interface Display {
  mode?: McpUiDisplayMode;
  /** Those that the host has room for. */
  modes?: McpUiDisplayMode[];
  /** The frame's height is the page's to decide, and not the view's. */
  fills?: boolean;
  isPhone?: boolean;
}

/** `tool` is the JSON of its definition. */
export function contextOf(
  frame: HTMLIFrameElement,
  tool: string | undefined,
  { mode = 'inline', modes = ['inline'], fills, isPhone = false }: Display,
): McpUiHostContext {
  const style = getComputedStyle(document.documentElement);
  const variables = Object.entries(COLOURS).map(([name, ours]) => [name, style.getPropertyValue(ours)]);
  return {
    toolInfo: tool === undefined ? undefined : ({ tool: JSON.parse(tool) as unknown } as McpUiHostContext['toolInfo']),
    theme: darkness.matches ? 'dark' : 'light',
    styles: { variables: Object.fromEntries(variables) as McpUiStyles },
    displayMode: mode,
    availableDisplayModes: modes,
    containerDimensions: {
      width: frame.clientWidth,
      ...(fills ? { height: frame.clientHeight } : { maxHeight: TALLEST }),
    },
    locale: navigator.language,
    platform: isPhone ? 'mobile' : 'desktop',
    deviceCapabilities: { touch: isPhone, hover: !isPhone },
  };
}
