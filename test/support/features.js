import { packageScript, serverScript } from './paths.js';
import { commandOf, nodeServer, startListening } from './servers.js';

export const ERAS = ['2025-11-25', '2026-07-28'];
export const featureful = nodeServer(serverScript('featureful.js'));
export const everything = nodeServer(packageScript('server-everything'));

export const featurefulAt = (revision) => ['--protocol', revision, ...commandOf(featureful)];

export const startFeatureful = () => startListening([serverScript('featureful.js'), '--http'], /(http\S+)/);
