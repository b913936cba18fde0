import type { McpUiDisplayMode } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { Problem } from '../../shared/failure.ts';
import type { OfferedFile, OpenedView, ViewTool } from '../../shared/requests/views.ts';

export type Mode = McpUiDisplayMode;
export type Width = 'fit' | 'phone' | 'desktop';

export const MODE_NAMES: Record<Mode, string> = {
  inline: 'Inline',
  fullscreen: 'Full screen',
  pip: 'Picture-in-picture',
};

export const WIDTHS: Record<Width, { name: string; pixels?: number }> = {
  fit: { name: 'Fit' },
  phone: { name: 'Phone', pixels: 390 },
  desktop: { name: 'Desktop', pixels: 1280 },
};

export interface InChat {
  /** The place of its call among the chat's items. */
  item: number;
  send: (text: string) => Promise<void>;
}

export interface ViewState {
  /** Absent while it loads. */
  opened?: OpenedView;
  /** It has been given its call's result. */
  hasResult?: boolean;
  /** Why it has been closed, if it has. */
  closed?: string;
  problem?: Problem;
  /** Whether a page has a place for it just now, and of what kind. On a stage it has no controls. */
  slot?: { fills: boolean; isStage: boolean };
  mode: Mode;
  /** Inline, and those that the view declares. */
  modes: Mode[];
  /** It asked for this one, and was not given it unasked. */
  wantedMode?: Mode;
  width: Width;
  /** The one that it has asked for. */
  height?: number;
  /** Absent unless it declares tools. */
  tools?: { listed: ViewTool[]; problem?: Problem };
  showsTools?: boolean;
  download?: { files: OfferedFile[]; answer: (isSaved: boolean) => void };
  refusedDownload?: string;
  link?: string;
  /** Its messages for the model that have been neither sent nor dismissed, the oldest first. */
  said: { id: number; text: string }[];
  context?: { text: string; isSent?: boolean };
  /** Present in the chat, the only place that has a model. */
  chat?: InChat;
}

/** It is outside the page's flow. On a stage, a view has all the room there is already. */
export function floats({ mode, slot, closed }: ViewState): boolean {
  return mode !== 'inline' && !slot?.isStage && !closed;
}
