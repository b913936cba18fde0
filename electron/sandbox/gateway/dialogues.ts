// Just enough of some common protocols that a client goes on to say who it is, or gives up quickly.
// Bytes are written as Latin-1 text.

const MYSQL_GREETING = `\x0a8.0.0\0\x01\0\0\0standing\0\x0f\xa2\x21\x02\0\x08\0\x15${'\0'.repeat(10)}standingbyit\0mysql_native_password\0`;
const MYSQL_DENIED = '\xff\x15\x04#28000Not allowed by the sandbox';
const POSTGRES_DENIED = 'SFATAL\0C28000\0MNot allowed by the sandbox\0\0';
const byte = String.fromCharCode;

export interface Dialogue {
  /** For a protocol in which the server speaks first. */
  greeting?: string;
  reply: (said: string) => string;
}

function smtp(): Dialogue {
  let isInMessage = false;
  let loginSteps = 0;
  const reply = (said: string): string => {
    if (isInMessage) {
      isInMessage = !/(^|\n)\.\r\n$/.test(said);
      return isInMessage ? '' : '554 Not allowed by the sandbox\r\n';
    }
    if (loginSteps > 0) return --loginSteps > 0 ? '334 UGFzc3dvcmQ6\r\n' : '235 OK\r\n';
    if (/^EHLO/i.test(said)) return '250-stand-in\r\n250 AUTH PLAIN\r\n';
    if (/^AUTH LOGIN/i.test(said)) loginSteps = /^AUTH LOGIN \S/i.test(said) ? 1 : 2;
    if (/^AUTH PLAIN\s*$/i.test(said)) loginSteps = 1;
    if (/^AUTH/i.test(said)) return loginSteps > 0 ? '334 \r\n' : '235 OK\r\n';
    if (/^QUIT/i.test(said)) return '221 Bye\r\n';
    isInMessage = /^DATA/i.test(said);
    return isInMessage ? '354 Go on\r\n' : '250 OK\r\n';
  };
  return { greeting: '220 stand-in ESMTP\r\n', reply };
}

const ftp = (): Dialogue => ({
  greeting: '220 stand-in\r\n',
  reply: (said) => (/^USER/i.test(said) ? '331 Password\r\n' : '530 Not allowed by the sandbox\r\n'),
});
const pop = (): Dialogue => ({
  greeting: '+OK stand-in\r\n',
  reply: (said) => (/^USER/i.test(said) ? '+OK\r\n' : '-ERR Not allowed by the sandbox\r\n'),
});
const imap = (): Dialogue => ({
  greeting: '* OK stand-in\r\n',
  reply: (said) =>
    / CAPABILITY/i.test(said)
      ? `* CAPABILITY IMAP4rev1\r\n${said.split(' ', 1)[0]} OK Done\r\n`
      : `${said.split(' ', 1)[0]} NO Not allowed by the sandbox\r\n`,
});
const mysql = (): Dialogue => ({
  greeting: `${byte(MYSQL_GREETING.length)}\0\0\0${MYSQL_GREETING}`,
  reply: () => `${byte(MYSQL_DENIED.length)}\0\0\x02${MYSQL_DENIED}`,
});

/** PostgreSQL and Redis are known by what the client says, on any port. */
function clientFirst(): Dialogue {
  let askedForPassword = false;
  const reply = (said: string): string => {
    if (askedForPassword) return `E\0\0\0${byte(POSTGRES_DENIED.length + 4)}${POSTGRES_DENIED}`;
    // No to encryption, then "send the password in clear".
    if (said.startsWith('\0\0\0\x08\x04\xd2\x16')) return 'N';
    askedForPassword = said.startsWith('\0\0') && said.startsWith('\0\x03\0', 4);
    if (askedForPassword) return 'R\0\0\0\x08\0\0\0\x03';
    return '-ERR Not allowed by the sandbox\r\n'.repeat(said.match(/^\*\d+\r\n\$/gm)?.length ?? 0);
  };
  return { reply };
}

const IN_CLEAR: Record<number, () => Dialogue> = {
  21: ftp,
  25: smtp,
  110: pop,
  143: imap,
  587: smtp,
  2525: smtp,
  3306: mysql,
};
const INSIDE_TLS: Record<number, () => Dialogue> = { 465: smtp, 990: ftp, 993: imap, 995: pop };

export function dialogueFor(port: number, isTls: boolean | undefined): Dialogue {
  return ((isTls ? INSIDE_TLS : IN_CLEAR)[port] ?? clientFirst)();
}
