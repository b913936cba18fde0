// The whole contract between the window and the main process. The renderer imports only its types.
import type * as z from 'zod';
import type { Problem } from './failure.ts';
import { APPEARANCE_REQUESTS, type AppearanceResults } from './requests/appearance.ts';
import { AUDIT_REQUESTS, type AuditResults } from './requests/audit.ts';
import { AUTHORIZATION_REQUESTS, type AuthorizationResults } from './requests/authorization.ts';
import { CHAT_REQUESTS, type ChatResults } from './requests/chat.ts';
import { CHECK_REQUESTS, type CheckResults } from './requests/checks.ts';
import { SCRIPT_REQUESTS, type ScriptResults } from './requests/scripts.ts';
import { DEBUGGING_REQUESTS, type DebuggingResults } from './requests/debugging.ts';
import { FEATURE_REQUESTS, type FeatureResults } from './requests/features.ts';
import { FUZZ_REQUESTS, type FuzzResults } from './requests/fuzz.ts';
import { HOST_REQUESTS, type HostResults } from './requests/hosts.ts';
import { TAP_REQUESTS, type TapResults } from './requests/tap.ts';
import { RELOAD_REQUESTS, type ReloadResults } from './requests/reload.ts';
import { RESULT_REQUESTS, type ResultResults } from './requests/results.ts';
import { SERVER_REQUESTS, type ServerResults } from './requests/servers.ts';
import { SHARING_REQUESTS, type SharingResults } from './requests/sharing.ts';
import { TRAFFIC_REQUESTS, type TrafficResults } from './requests/traffic.ts';
import { UNDO_REQUESTS, type UndoResults } from './requests/undo.ts';
import { type StepView, VIEW_REQUESTS, type ViewResults } from './requests/views.ts';
import type { AppState } from './servers.ts';

export const REQUESTS = {
  ...SERVER_REQUESTS,
  ...APPEARANCE_REQUESTS,
  ...FEATURE_REQUESTS,
  ...TRAFFIC_REQUESTS,
  ...AUDIT_REQUESTS,
  ...RESULT_REQUESTS,
  ...CHAT_REQUESTS,
  ...CHECK_REQUESTS,
  ...FUZZ_REQUESTS,
  ...AUTHORIZATION_REQUESTS,
  ...HOST_REQUESTS,
  ...TAP_REQUESTS,
  ...UNDO_REQUESTS,
  ...RELOAD_REQUESTS,
  ...DEBUGGING_REQUESTS,
  ...SCRIPT_REQUESTS,
  ...SHARING_REQUESTS,
  ...VIEW_REQUESTS,
};

export type Operation = keyof typeof REQUESTS;
export type Input<Name extends Operation> = z.output<(typeof REQUESTS)[Name]>;

type Results = ServerResults &
  AppearanceResults &
  FeatureResults &
  TrafficResults &
  AuditResults &
  ResultResults &
  ChatResults &
  CheckResults &
  FuzzResults &
  AuthorizationResults &
  HostResults &
  TapResults &
  UndoResults &
  DebuggingResults &
  ReloadResults &
  SharingResults &
  ViewResults &
  ScriptResults;

export type Output<Name extends Operation> = Name extends keyof Results ? Results[Name] : void;

/** Errors cross as data, because a thrown one keeps only its message. */
export type Answer<Value> = { value: Value; problem?: undefined } | { problem: Problem };

type OfServer = { serverId: string };

/** Events that only say what is out of date. Whoever shows it asks for it again, so repeats are sent as one. */
interface Changes {
  auditChanged: OfServer;
  authorizationChanged: OfServer;
  iconsChanged: OfServer;
  pastRunsChanged: OfServer;
  reloadChanged: OfServer;
  tasksChanged: OfServer;
  auditsChanged: undefined;
  chatChanged: undefined;
  configsChanged: undefined;
  diagnosisChanged: undefined;
  scriptRunChanged: undefined;
  scriptsChanged: undefined;
  tapsChanged: undefined;
  undoChanged: undefined;
}

/** Every event that the main process sends to the window, with its payload. */
export interface Events extends Changes {
  state: AppState;
  /** The ids of captures that have grown, or whose search has moved on. */
  traffic: string[];
  /** The title of a palette command that was chosen from the menu. */
  command: string;
  /** A clicker's key, pressed while a view had the focus. */
  presenterKey: string;
  /** One of the window's own keys, pressed while a view had the focus. */
  viewKey: { key: string; ctrlKey: boolean; metaKey: boolean };
  /** JSON, to be posted to a view. */
  viewMessage: { viewId: string; text: string };
  /** A script is about to call this view's tools, whether or not it is in sight. */
  stepViewWanted: StepView & { ticket: number };
  /** The view has to be torn down. */
  viewEnded: { viewId: string; reason: string };
}

/** A change as a list of arguments: `'tapsChanged'`, or `'tasksChanged', { serverId }`. */
export type Change = {
  [Name in keyof Changes]: Changes[Name] extends undefined ? [name: Name] : [name: Name, payload: Changes[Name]];
}[keyof Changes];

export type Announce = (...change: Change) => void;

export interface Bridge {
  request<Name extends Operation>(name: Name, input: Input<Name>): Promise<Answer<Output<Name>>>;
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void;
  /** Where a dropped `File` is on disk. */
  pathOf(file: unknown): string;
}
