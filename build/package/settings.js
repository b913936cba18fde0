import { join } from 'node:path';
import { root } from '../project.js';

const here = join(root, 'build', 'package');

/** @param {NodeJS.Platform} platform @returns {import('electron-builder').Configuration} */
export const settingsFor = (platform) => ({
  appId: 'app.porthole.inspector',
  productName: 'Porthole',
  icon: join(root, 'renderer', 'public', 'icon.png'),
  npmRebuild: false,
  publish: null,
  electronLanguages: ['en-US', 'en'],
  electronFuses: {
    // The command line, the tap and the demo server run on this binary, as Node.
    runAsNode: true,
    // Off, it would take NODE_OPTIONS and NODE_EXTRA_CA_CERTS from a tapped server, and the second from our own HTTPS.
    enableNodeOptionsEnvironmentVariable: true,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    // On macOS it needs a signed app. The window keeps no cookies.
    enableCookieEncryption: platform !== 'darwin',
    resetAdHocDarwinSignature: true,
  },
  linux: {
    target: ['AppImage', 'deb'],
    // The short name is the command line's.
    executableName: 'porthole-app',
    category: 'Development',
    maintainer: 'The Porthole maintainers',
    extraResources: { from: join(here, 'porthole'), to: 'bin/porthole' },
  },
  deb: {
    // Given to fpm, because `depends` would replace Electron's own libraries.
    fpm: [
      ...['bubblewrap', 'strace', 'iproute2'].flatMap((name) => ['--depends', name]),
      `${join(here, 'porthole-installed')}=/usr/bin/porthole`,
    ],
  },
  mac: {
    target: 'dmg',
    artifactName: '${productName}-${version}-${arch}.${ext}',
    category: 'public.app-category.developer-tools',
    extraResources: { from: join(here, 'porthole'), to: 'bin/porthole' },
  },
  win: { target: 'nsis', extraResources: { from: join(here, 'porthole.cmd'), to: 'bin/porthole.cmd' } },
});
