import { packageScript, serverScript } from './paths.js';
import { commandOf, nodeServer } from './servers.js';

export const ERAS = ['2025-11-25', '2026-07-28'];
const featureful = nodeServer(serverScript('featureful.js'));
export const everything = nodeServer(packageScript('server-everything'));

export const featurefulAt = (revision) => ['--protocol', revision, ...commandOf(featureful)];
