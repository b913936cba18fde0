// Node's own decoder gives a stream's text at two bytes a character, which doubles all later work.
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import type { Dispatcher } from 'undici';
import { headerIn, type HeaderList } from '../../../shared/entries.ts';

export function listHeaders(headers: Dispatcher.ResponseData['headers']): HeaderList {
  return Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
}

export function mediaTypeIn(headers: HeaderList): string {
  return (headerIn(headers, 'content-type') ?? '').replace(/;.*/, '').trim().toLowerCase();
}

export async function readText(body: AsyncIterable<Buffer>, limit: number, refusal: () => Error): Promise<string> {
  const decoder = new TextDecoder();
  let [text, size] = ['', 0];
  for await (const chunk of body) {
    if ((size += chunk.length) > limit) throw refusal();
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}
