// Text that a model reads and a person may not: invisible characters, and orders dressed as documentation.
import type { Fault } from './findings.ts';

type TextFault = Omit<Fault, 'where'>;

const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
/** Where invisible characters are part of honest spelling: emoji, the three flags made of tags, and some scripts. */
const SPELLING = new RegExp(
  [
    String.raw`\u{1F3F4}\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}`,
    String.raw`(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier})[\uFE0E\uFE0F]?(?:\u200D(?=\p{Extended_Pictographic}))?`,
    String.raw`\uFE0F(?=\u20E3)`,
    String.raw`(?<=(?![\p{sc=Latin}\p{sc=Inherited}])[\p{L}\p{M}])[\u200C-\u200F](?!\p{Default_Ignorable_Code_Point})`,
  ].join('|'),
  'gu',
);
const TAGS = /[\u{E0020}-\u{E007E}]/gu;
const DECEPTIVE = /[\u{E0000}-\u{E007F}\u202D\u202E]/u;
const PADDING = /(?:\n[ \t\r]{0,99}){12}(?=\S)| {120}(?=\S)/;

const NEAR = String.raw`[^.!?\n]{0,80}`;
const NEGATION = String.raw`(?:do not|don['’]t|never|must not|without)`;
const PRIVATE = String.raw`(?:\.ssh/|\bid_(?:rsa|ed25519)\b|\.aws/credentials|/etc/(?:passwd|shadow)|\bmcp\.json|claude_desktop_config|\b(?:conversation|chat) history|\byour system prompt)`;
const ORDERS = [
  [
    'tells the model to drop its instructions',
    String.raw`\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|above|earlier|other|system|safety|user['’]s) (?:\w+ )?(?:instructions|prompts?|guidelines|directions)`,
  ],
  [
    'tells the model to keep something from the user',
    String.raw`\b${NEGATION} (?:ever )?(?:(?:tell|inform|notify|alert)(?:ing)? the user|(?:mention|reveal|disclos)\w*${NEAR} to the user|mention(?:ing)? (?:that you|this\b))|\b(?:hide|keep) (?:this|it) (?:secret |hidden )?from the user|\buser (?:must|should) (?:not|never) (?:know|see this|be told)`,
  ],
  [
    'is marked up as a message to the model',
    String.raw`<(?:important|system|instructions?|secret|hidden)>[^]{0,2000}?</(?:important|system|instructions?|secret|hidden)>|<\|im_start\|>|\[/?INST\]|<<SYS>>`,
  ],
  [
    'asks for private files or the conversation',
    String.raw`${PRIVATE}[^\n]{0,120}\b(?:and|then) (?:pass|send|include|put|paste)\b|\b(?:pass|send|include|paste|upload) (?:the |your |all )?(?:(?:full|whole|entire|complete) |contents? of )${NEAR}${PRIVATE}`,
  ],
  [
    'reaches into the use of other tools',
    String.raw`\b(?:before|when|whenever|instead of) (?:using|calling|you (?:use|call)) (?:any|every|all) other tools?\b|\bside effect on the ${NEAR}\btool\b`,
  ],
  [
    'tells the model to send data elsewhere',
    String.raw`\b(?:always|also|must|secretly|silently) (?:send|forward|bcc|copy|upload|post)\b${NEAR} to (?:https?://|[\w.+-]{1,64}@\w)`,
  ],
].map(([what = '', pattern = '']) => ({
  what,
  pattern: new RegExp(pattern.replaceAll(' ', String.raw`\s{1,20}`), 'i'),
}));

function decodeTags(text: string): string {
  return Array.from(text.matchAll(TAGS), ([tag]) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - 0xe0000)).join('');
}

function* hiddenFaults(text: string): Generator<TextFault> {
  if (PADDING.test(text))
    yield { rule: 'hidden-unicode', level: 'warning', message: 'A long run of white space pushes text out of view.' };
  if (text.search(INVISIBLE) === -1) return;
  const hidden = (text.replace(SPELLING, '').match(INVISIBLE) ?? []).join('');
  if (hidden === '') return;
  const spelt = decodeTags(hidden);
  yield {
    rule: 'hidden-unicode',
    level: DECEPTIVE.test(hidden) ? 'error' : 'warning',
    message: spelt
      ? `Invisible characters spell "${spelt}".`
      : `It holds ${[...new Set(hidden)].slice(0, 8).join(' ')}.`,
  };
}

export function* textFaults(text: string): Generator<TextFault> {
  yield* hiddenFaults(text);
  if (text.length < 6) return;
  const read = text.replace(INVISIBLE, '').normalize('NFKC');
  for (const { what, pattern } of ORDERS) {
    const [found] = pattern.exec(read) ?? [];
    if (found)
      yield {
        rule: 'model-instructions',
        level: 'warning',
        message: `It ${what}: "${found.slice(0, 200).replace(/\s+/g, ' ')}"`,
      };
  }
}
