// Masks for a page that is sent to others. Unlike an audience, they can read all that the file holds.
import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { placeholderFor } from '../../shared/entries.ts';
import { nameInCode } from '../../shared/shared-page.ts';
import type { Capture } from '../capture/capture.ts';
import { study } from '../capture/exports.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { AudienceMasker, type Private, privateTo } from '../secrets/audience-masker.ts';
import { findLikelyCredentials } from '../secrets/likely-credentials.ts';
import { type NamedSecret, replaceFindings } from '../secrets/secret-rules.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';
import { MachinePaths } from './machine-paths.ts';

/** In a header, or in the address that an SSE server gives. Whoever has one can join the session while it lives. */
const SESSION_ID = /(?:"mcp-session-id", ?"|[?&]session_?id=)([^"\\&\s[]+)/gi;
/** Accounts whose names are words of any program, and tell of nobody. */
const COMMON_ACCOUNT = /^(?:.{0,4}|admin|default|guest|local|runner|ubuntu)$/i;

export class PageMasker extends AudienceMasker {
  protected override readonly needsEveryWord = true;
  private readonly inCode: AudienceMasker;

  constructor(
    hidden: Private,
    private readonly paths: MachinePaths,
  ) {
    super(hidden);
    this.inCode = new AudienceMasker({ ...hidden, users: hidden.users.filter((user) => !COMMON_ACCOUNT.test(user)) });
  }

  /** Learns what any entry shows to be private. Tells for each entry whether it is clear of likely credentials. */
  studyCapture(capture: Capture): Promise<boolean[]> {
    const ids = new Set<string>();
    for (let position = 0; position < capture.index.count; position++)
      if (capture.index.kind(position) === 'http')
        for (const [, id = ''] of capture.line(position).matchAll(SESSION_ID)) ids.add(id);
    this.learn(Array.from(ids, (value) => ({ name: 'session-id', value, role: 'quiet', skipsBase64: true })));
    return study(capture, this);
  }

  /** Masks an App's code too, in ways that mostly leave it working. */
  override maskPage(html: string): string {
    // What has the look of a credential is learned first, so that it is found wherever it stands.
    this.study(JSON.stringify(html));
    return super
      .maskPage(this.maskEncoded(html))
      .split(/(;base64,[A-Za-z\d+/]+)/)
      .map((piece, index) => (index % 2 === 0 ? this.maskCode(piece) : piece))
      .join('');
  }

  override hideWords(text: string): string {
    return super.hideWords(this.paths.hide(text));
  }

  protected override mayHide(text: string): boolean {
    return super.mayHide(text) || this.paths.mayBeIn(text);
  }

  private maskCode(code: string): string {
    const quoted = findLikelyCredentials(code).filter(
      ({ at, value }) => /["'`]/.test(code.charAt(at - 1)) && code[at - 1] === code[at + value.length],
    );
    const masked = replaceFindings(code, quoted, () => placeholderFor('likely.secret'));
    return this.inCode.hideWords(this.paths.hide(masked, 3), nameInCode);
  }
}

function rootNames(): string[] {
  try {
    return readdirSync('/');
  } catch {
    // The usual names are known without it.
    return [];
  }
}

interface Hidden {
  secrets: NamedSecret[];
  words: string[];
  /** Besides those that every machine has. */
  folders: string[];
}

export function pageMaskerFor(machine: Machine, { secrets, words, folders }: Hidden): PageMasker {
  const variables = parentVariables(machine);
  const hidden = privateTo(variables, words);
  const own = [...hidden.homes, tmpdir(), machine.cwd, dataFolder(machine), dirname(process.execPath)];
  const masker = new PageMasker(hidden, new MachinePaths([...own, ...folders], rootNames()));
  masker.learn([...secrets, ...secretsOfVariables([...variables])]);
  return masker;
}
