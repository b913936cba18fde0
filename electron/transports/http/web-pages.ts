// A web page where MCP was expected usually comes from something in front of the server.
const SIGN_IN = /\b(log|sign)[ _-]?(in|on)\b|type=["']?password|\b(sso|saml|oauth2?|authorize)\b/i;
const BOT_CHECK = /captcha|just a moment|enable javascript|attention required/i;
const LOOKED_AT = 100_000;

export const SIGN_IN_ADVICE =
  'A gateway wants a browser to sign in. Give Porthole the token or cookie that it takes, as a header.';

export const looksLikeSignIn = (text: string): boolean => SIGN_IN.test(text);

/** Undefined if the body is no web page. */
export function explainPage(type: string, body: string): string | undefined {
  const page = body.slice(0, LOOKED_AT);
  if (type !== 'text/html' && !/^\s*<(!doctype html|html)/i.test(page)) return undefined;
  // The title is not quoted: cutting it out could cut through a secret. The evidence has the whole page.
  if (BOT_CHECK.test(page))
    return "The answer is a web page that checks for a browser. Ask the firewall's owner to let MCP clients through.";
  if (looksLikeSignIn(page)) return `The answer is a sign-in page. ${SIGN_IN_ADVICE}`;
  return 'The answer is a web page, so it may come from a proxy, firewall or web site, and not from the MCP server.';
}
