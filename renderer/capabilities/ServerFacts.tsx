import { type ReactNode, useMemo } from 'react';
import { clip } from '../../shared/format.ts';
import { compactJson, JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { Icon, LoadIcons } from '../catalog/Icon.tsx';
import { WebLink } from '../content/WebLink.tsx';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';

const UNKNOWN = 'Not known: the session was resumed without a handshake.';
const MOST_ROWS = 100;
const LONGEST_INSTRUCTIONS = 200_000;

/** `true` and `{}` both say only that something is there. */
function describeSettings(settings: JsonNode): string {
  if (settings.type !== 'object') return settings.raw;
  return Array.from(settings.members, ([name, { raw }]) =>
    ['true', '{}'].includes(compactJson(raw)) ? name : `${name}: ${compactJson(raw)}`,
  ).join(', ');
}

function CapabilityTable({ label, all }: { label: string; all: JsonNode }): ReactNode {
  const rows = [...all.members].flatMap((row) => (row[0] === 'extensions' ? [...row[1].members] : [row]));
  if (rows.length === 0) return <p className="dim">None.</p>;
  return (
    <table className="grid capability-table" aria-label={label}>
      <tbody>
        {rows.slice(0, MOST_ROWS).map(([name, settings], index) => (
          <tr key={index}>
            <td className="mono">
              <SafeText text={clip(name, 60)} />
            </td>
            <td className="dim">
              <SafeText text={clip(describeSettings(settings), 2000)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Facts({ serverId, json, iconSites }: { serverId: string; json: string; iconSites: string[] }): ReactNode {
  const facts = useMemo(() => JsonNode.of(json), [json]);
  const info = (name: string): string => clip(facts.get('serverInfo', name)?.string ?? '', 2000);
  const [capabilities, instructions] = [facts.get('capabilities'), facts.get('instructions')?.string];
  return (
    <section className="scrolls stack" aria-label="The server" tabIndex={0}>
      <div className="row wraps">
        <Icon serverId={serverId} kind="server" name="" />
        <h2 className="wrapped">
          <SafeText
            text={info('title') || info('name') || (capabilities ? 'A server without a name' : 'Name not known')}
          />
        </h2>
        <code className="dim wrapped">
          <SafeText text={[info('title') && info('name'), info('version')].filter(Boolean).join(' ')} />
        </code>
        <LoadIcons serverId={serverId} sites={iconSites} />
      </div>
      {info('description') && (
        <p className="wrapped">
          <SafeText text={info('description')} />
        </p>
      )}
      {info('websiteUrl') && (
        <p className="wrapped">
          <WebLink url={info('websiteUrl')}>
            <SafeText text={info('websiteUrl')} />
          </WebLink>
        </p>
      )}
      <h3>It declares</h3>
      {capabilities ? (
        <CapabilityTable label="Server capabilities" all={capabilities} />
      ) : (
        <p className="dim">{UNKNOWN}</p>
      )}
      <h3>Its instructions for the model</h3>
      {instructions ? (
        <pre>
          <SafeText text={clip(instructions, LONGEST_INSTRUCTIONS)} />
        </pre>
      ) : (
        <p className="dim">{capabilities ? 'None.' : UNKNOWN}</p>
      )}
      <h3>It was offered</h3>
      {capabilities ? (
        <CapabilityTable label="Client capabilities" all={facts.get('clientCapabilities') ?? JsonNode.of('{}')} />
      ) : (
        <p className="dim">{UNKNOWN}</p>
      )}
    </section>
  );
}

function Connected({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const key = `${server.since} ${useChangeCount('iconsChanged', { serverId })}`;
  const { value, problem } = useLoaded(key, () => ask('describeSession', { serverId }));
  return problem ? <ProblemView problem={problem} /> : value && <Facts serverId={serverId} {...value} />;
}

export function ServerFacts({ server }: { server: ServerState }): ReactNode {
  return (
    <div className="column">
      {server.session ? <Connected server={server} /> : <Empty>Connect to see what this server declares.</Empty>}
    </div>
  );
}
