// What a tool and its `ui://` resource declare about an MCP App's view.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../../shared/failure.ts';
import { formatSize } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';

export const VIEW_TYPE = 'text/html;profile=mcp-app';
const LARGEST_PAGE = 50_000_000;

/** A tool that is only for the model is not for a view to call. */
export function isCallableByViews(tool: JsonNode): boolean {
  return tool.get('_meta', 'ui', 'visibility')?.items.some((who) => who.string === 'app') ?? true;
}

export interface ViewPage {
  html: string;
  /** What it declares that it needs to reach. */
  csp: JsonNode | undefined;
  modes: JsonNode | undefined;
}

/** Takes a resource's content, or its entry in the list. */
export function declarationsOf(resource: JsonNode | undefined): Omit<ViewPage, 'html'> {
  const declared = resource?.get('_meta', 'ui');
  return { csp: declared?.get('csp'), modes: declared?.get('availableDisplayModes') };
}

/** Takes the reply to `resources/read`. */
export function pageIn(reply: JsonNode, uri: string): ViewPage {
  const error = reply.get('error');
  if (error) throw new Failure('rpc', `${uri} cannot be read: ${error.get('message')?.string ?? error.raw}`);
  const contents = reply.get('result', 'contents')?.items ?? [];
  const content = contents.find((item) => item.get('uri')?.string === uri) ?? contents[0];
  const blob = content?.get('blob')?.string;
  const html = content?.get('text')?.string ?? (blob === undefined ? undefined : htmlOfBlob(blob));
  const type = content?.get('mimeType')?.string;
  if (html === undefined || type?.replace(/[\s"]/g, '').toLowerCase() !== VIEW_TYPE)
    throw new Failure(
      'protocol',
      `${uri} is not an MCP App: it has ${html === undefined ? 'no content' : `the type ${type ?? '(none)'}`}.`,
      {
        hint: `A view is HTML, of the type ${VIEW_TYPE}.`,
      },
    );
  if (html.length > LARGEST_PAGE)
    throw new Failure('limit', `${uri} is larger than a view may be (${formatSize(LARGEST_PAGE)}).`);
  return { html, ...declarationsOf(content) };
}

export function htmlOfBlob(base64: string): string {
  return legacyHookDecode(Buffer.from(base64, 'base64'), 'utf-8');
}
