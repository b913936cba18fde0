// Puts a shared page together: the built script and styles, a policy that allows no request, and the data as text.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { formatSize, oneLine, showControls } from '../../shared/format.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { CONTENTS_ID, ENTRIES_ID, type PageContents } from '../../shared/shared-page.ts';
import type { Capture } from '../capture/capture.ts';
import { inBatches, maskEntry } from '../capture/exports.ts';
import type { PageMasker } from './page-masker.ts';

/** A browser holds all of a page in memory, several times over. */
const LARGEST_PAGE = 100e6;

export interface PageSetup {
  masker: PageMasker;
  /** Where the built page is. */
  programFolder: string;
}

export function requireRoomFor({ index }: Capture, positions: number[], hint: string): void {
  const size = positions.reduce((sum, position) => sum + index.lengths.get(position), 0);
  if (size <= LARGEST_PAGE) return;
  const message = `These entries take ${formatSize(size)}, and a page holds at most ${formatSize(LARGEST_PAGE)}.`;
  throw new Failure('limit', message, { hint });
}

/** Controls are only ever inside JSON's strings, where spelling them out changes no value. */
function asText(text: string): string {
  return showControls(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

/** A step's mark holds a digest of what it sent, against which a guess at a hidden word could be tried. */
function withoutStepKey(line: string): string {
  const step = line.includes('"title":"step') && tryParseJson(line) ? JsonNode.of(line).get('step') : undefined;
  return step ? `${line.slice(0, step.start)}{}${line.slice(step.end)}` : line;
}

/** An App's frame inherits the policy, so only a page without one can be held to its own script. */
function policyFor(script: string, hasApp: boolean): string {
  const digest = createHash('sha256').update(script).digest('base64');
  return [
    "default-src 'none'",
    `script-src ${hasApp ? "'unsafe-inline' 'unsafe-eval' data: blob:" : `'sha256-${digest}'`}`,
    "style-src 'unsafe-inline'",
    ...['img-src', 'media-src', 'font-src'].map((directive) => `${directive} data: blob:`),
    // This is also what keeps an App from taking its own frame elsewhere.
    "frame-src 'none'",
    "connect-src 'none'",
    "form-action 'none'",
    "base-uri 'none'",
  ].join('; ');
}

function* linesOf(
  capture: Pick<Capture, 'line'>,
  positions: number[],
  masker: PageMasker,
  cleared: boolean[],
): Generator<string> {
  // In the place of the capture's header.
  yield '{}\n';
  for (const position of positions) {
    const stored = capture.line(position);
    const line = withoutStepKey(stored);
    yield `${asText(maskEntry(line, masker, line === stored && cleared[position]))}\n`;
  }
}

/** `contents` is masked already, and the masker has studied the capture. `cleared` is what that told. */
export async function* pageText(
  contents: PageContents,
  capture: Pick<Capture, 'line'>,
  positions: number[],
  { masker, programFolder }: PageSetup,
  cleared: boolean[] = [],
): AsyncGenerator<string> {
  const built = (name: string): Promise<string> => readFile(join(programFolder, 'shared-page', name), 'utf8');
  const [code, styles] = await Promise.all([built('page.js'), built('page.css')]);
  const script = showControls(code).replace(/<(?=\/?script|!--)/gi, '\\x3c');
  const hasApp = contents.steps?.some(({ app }) => typeof app === 'object') ?? false;
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(script, hasApp)}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${asText(oneLine(contents.title))}</title>
<style>${styles}</style>
</head>
<body>
<div id="root"><p class="empty">This page was made by Porthole. It needs JavaScript, and a browser from 2024 or later.</p></div>
<template id="${CONTENTS_ID}">${asText(JSON.stringify(contents))}</template>
<template id="${ENTRIES_ID}">`;
  yield* inBatches(linesOf(capture, positions, masker, cleared));
  yield `</template>\n<script>${script}</script>\n</body>\n</html>\n`;
}
