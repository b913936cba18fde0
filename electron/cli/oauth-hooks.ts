// How a command signs in: it prints the address, opens a browser, and keeps tokens only under the user's own key.
import { spawn } from 'node:child_process';
import type { OAuthHooks } from '../../shared/oauth-options.ts';
import { oneLine, table } from '../../shared/format.ts';
import type { OAuthFlow } from '../../shared/oauth.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { TOKEN_KEY_VARIABLE, tokenFile } from '../storage/token-file.ts';
import type { Terminal } from './terminal.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openBrowser(url: string, machine: Machine): void {
  const chosen = parentVariables(machine).get('BROWSER');
  const [command = 'xdg-open', ...args] = chosen ? [chosen] : (OPENERS[machine.platform] ?? []);
  // The address has been printed, so a missing browser is no failure.
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

export function describeFlow({ title, steps }: OAuthFlow, terminal: Terminal): string {
  const rows = steps.map((step, index) => [
    `  ${index + 1}.`,
    step.title,
    step.outcome,
    oneLine(terminal.shown.mask(step.summary)),
  ]);
  return `${title}\n${table(rows)}`;
}

export function terminalOAuthHooks(terminal: Terminal, endpoint: string, machine: Machine): OAuthHooks {
  const key = parentVariables(machine).get(TOKEN_KEY_VARIABLE);
  return {
    tokenCache: key
      ? tokenFile(dataFolder(machine), endpoint, key, (text) => terminal.note(`warning: ${text}`))
      : undefined,
    onFlow: (flow) => flow.outcome === 'failed' && terminal.note(describeFlow(flow, terminal)),
    deviceCodeHandler({ code, url, completeUrl }) {
      const lines = [`To sign in, go to ${url} on any device and enter the code ${code}`];
      if (completeUrl) lines.push(`Or open ${completeUrl}`);
      terminal.note(lines.map((line) => oneLine(terminal.shown.mask(line))).join('\n'));
    },
    async authorizationCallbackHandler(authorizationUrl, redirectUri, abandoned) {
      const { awaitRedirect } = await import('../transports/http/oauth/loopback.ts');
      return awaitRedirect(authorizationUrl, redirectUri, abandoned, () => {
        terminal.note(`Sign in with your browser. If none opens, go to\n${terminal.shown.mask(authorizationUrl)}`);
        openBrowser(authorizationUrl, machine);
      });
    },
  };
}
