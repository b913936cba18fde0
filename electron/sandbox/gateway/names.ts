// DNS. Each name gets a loopback address of its own, so a later connection tells which name it was meant for.
import packet from 'dns-packet';
import { LIMITS, now, type Watch } from './watch.ts';

/** 127.64.0.1, well clear of the loopback addresses that programs use by habit. */
const FIRST_ADDRESS = 0x7f40_0001;
const TWIN_DELAY = 100;
const SERVER_FAILURE = 2;
/** The bytes of an EDNS record with a cookie. */
const ORDINARY_EXTRAS = 23;
const FLAGS = packet.RECURSION_DESIRED | packet.RECURSION_AVAILABLE;

export class Names {
  private readonly addresses = new Map([['localhost', '127.0.0.1']]);
  private readonly names = new Map<string, string>();
  private last: { name: string; type: string; at: number } | undefined;

  constructor(private readonly watch: Watch) {}

  nameOf(address: string): string | undefined {
    return this.names.get(address.replace(/^::ffff:/, ''));
  }

  /** Undefined if it is no query. */
  answer(query: Buffer, overTcp = false): Buffer | undefined {
    this.watch.stir();
    try {
      const { id, questions = [] } = packet.decode(query);
      for (const { name, type } of questions) this.observeLookup(name, type);
      // Anything can ride along in a query's other sections.
      if (query.length > packet.encodingLength({ questions }) + ORDINARY_EXTRAS) this.observeWhole(query);
      const wanted = questions.filter(({ type }) => type === 'A');
      const answers = wanted.flatMap(({ name }): packet.Answer[] => {
        const data = this.addressOf(name);
        return data ? [{ type: 'A', name, data, ttl: 0 }] : [];
      });
      const flags = answers.length < wanted.length ? FLAGS | SERVER_FAILURE : FLAGS;
      return (overTcp ? packet.streamEncode : packet.encode)({ type: 'response', id, flags, questions, answers });
    } catch {
      this.observeWhole(query);
      return undefined;
    }
  }

  /** A resolver asks for a name's IPv4 and IPv6 addresses together, which is one lookup. */
  private observeLookup(name: string, type: string): void {
    const { last } = this;
    const isTwin = last?.name === name && last.type !== type && now() - last.at < TWIN_DELAY;
    this.last = isTwin ? undefined : { name, type, at: now() };
    if (!isTwin) this.watch.observe({ kind: 'lookup', at: now(), name });
  }

  private observeWhole(query: Buffer): void {
    this.watch.observe({ kind: 'bytes', at: now(), host: 'DNS', port: 53, text: query.toString(), passed: false });
  }

  private addressOf(name: string): string | undefined {
    const known = this.addresses.get(name.toLowerCase());
    if (known) return known;
    if (this.names.size === LIMITS.names) {
      this.watch.gap(`The server looked up more than ${LIMITS.names} names. The rest got no address.`);
      return undefined;
    }
    const number = FIRST_ADDRESS + this.names.size;
    const address = [24, 16, 8, 0].map((shift) => (number >> shift) & 0xff).join('.');
    this.addresses.set(name.toLowerCase(), address);
    this.names.set(address, name);
    return address;
  }
}
