// npm runs this when it packs Porthole, or installs it from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from '../project.js';
import './build.js';

// In a global install from git, npm links its temporary clone into place, unpacks through the link,
// and then deletes the clone. With a real folder there, the install survives.
const { npm_config_global: global, npm_config_global_prefix: prefix = '' } = process.env;
const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'porthole');
const isLinkToClone =
  lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(place) === realpathSync(root);
if (global === 'true' && basename(root).startsWith('git-clone') && isLinkToClone) {
  unlinkSync(place);
  mkdirSync(place);
}
