import type { ReactNode } from 'react';
import type { TokenFacts } from '../../shared/oauth.ts';
import { useNow } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';

const TIME_CLAIM = /^( {2}"(?:exp|iat|nbf|auth_time)": (\d{1,11}),?)$/;

function roughly(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

export function Expiry({ at }: { at: number | undefined }): ReactNode {
  const now = useNow();
  if (at === undefined) return 'no expiry stated';
  const left = Math.round((at - now) / 1000);
  return left > 0 ? `expires in ${roughly(left)}` : <span className="warning">expired {roughly(-left)} ago</span>;
}

function Claims({ json }: { json: string }): ReactNode {
  return (
    <pre>
      {json.split('\n').map((line, index) => {
        const seconds = TIME_CLAIM.exec(line)?.[2];
        return (
          <div key={index}>
            <SafeText text={line} />
            {seconds && <span className="dim">{`  ${new Date(Number(seconds) * 1000).toLocaleString()}`}</span>}
          </div>
        );
      })}
    </pre>
  );
}

export function TokensView({ facts, kept }: { facts: TokenFacts; kept: boolean }): ReactNode {
  const { issuer, clientId = '', type, scope, expiresAt, tokens } = facts;
  const rows = {
    Issuer: issuer,
    Client: clientId,
    Scope: scope || 'none',
    Type: type,
    Expires: expiresAt === undefined ? 'not stated' : new Date(expiresAt).toLocaleString(),
    Kept: kept ? "under the system's keyring" : 'until Porthole quits, as this system has no keyring',
  };
  return (
    <section className="scrolls tokens" aria-label="Tokens" tabIndex={0}>
      <dl>
        {Object.entries(rows).map(([name, text]) => (
          <div key={name}>
            <dt className="dim">{name}</dt>
            <dd className="wrapped">
              <SafeText text={text} />
            </dd>
          </div>
        ))}
      </dl>
      <div className="stack">
        {tokens.map(({ name, value, claims }) => (
          <div key={name}>
            <div className="row">
              <h2 className="mono">{name}</h2>
              <SafeText text={value} revealable />
              <span className="dim small">
                {claims ? 'decoded; its signature is not checked' : 'opaque, so it has no claims to show'}
              </span>
            </div>
            {claims && <Claims json={claims} />}
          </div>
        ))}
      </div>
    </section>
  );
}
