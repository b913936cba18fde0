// A certificate authority for one run. Its key is never written anywhere.
import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as asn1 from 'asn1js';

const DAY = 86_400_000;
/** Apple's systems refuse a certificate that lasts much over a year. */
const LIFETIME = 360 * DAY;
const MOST_REMEMBERED = 256;
/** A client that is given an address names no host in its handshake. */
const OWN_MACHINE = ['localhost', '127.0.0.1', '::1'];
const OID = {
  commonName: '2.5.4.3',
  ecdsaWithSha256: '1.2.840.10045.4.3.2',
  subjectKey: '2.5.29.14',
  keyUsage: '2.5.29.15',
  alternativeNames: '2.5.29.17',
  constraints: '2.5.29.19',
  authorityKey: '2.5.29.35',
  purposes: '2.5.29.37',
  serverPurpose: '1.3.6.1.5.5.7.3.1',
};
const CONTEXT_SPECIFIC = 3;

const sequence = (...value: asn1.BaseBlock[]): asn1.Sequence => new asn1.Sequence({ value });
const oid = (value: string): asn1.ObjectIdentifier => new asn1.ObjectIdentifier({ value });
const explicit = (tagNumber: number, inner: asn1.BaseBlock): asn1.Constructed =>
  new asn1.Constructed({ idBlock: { tagClass: CONTEXT_SPECIFIC, tagNumber }, value: [inner] });
const implicit = (tagNumber: number, valueHex: Uint8Array): asn1.Primitive =>
  new asn1.Primitive({ idBlock: { tagClass: CONTEXT_SPECIFIC, tagNumber }, valueHex });
const named = (value: string): asn1.Sequence =>
  sequence(new asn1.Set({ value: [sequence(oid(OID.commonName), new asn1.Utf8String({ value }))] }));

function extension(id: string, content: asn1.BaseBlock, isCritical = false): asn1.Sequence {
  const critical = isCritical ? [new asn1.Boolean({ value: true })] : [];
  return sequence(oid(id), ...critical, new asn1.OctetString({ valueHex: content.toBER() }));
}

const newKeys = (): { publicKey: KeyObject; privateKey: KeyObject } =>
  generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
const publicBytes = (key: KeyObject): Buffer => key.export({ type: 'spki', format: 'der' });

function addressBytes(address: string): Uint8Array {
  if (isIP(address) === 4) return Uint8Array.from(address.split('.'), Number);
  const halves = new URL(`http://[${address}]`).hostname.slice(1, -1).split('::');
  const [left = '', right = ''] = halves.map((half) =>
    half.replace(/([^:]+):?/g, (_, group) => group.padStart(4, '0')),
  );
  return Buffer.from(left + right.padStart(32 - left.length, '0'), 'hex');
}

export class Authority {
  /** PEM. */
  readonly certificate: string;
  private readonly keys = newKeys();
  private readonly keyId = createHash('sha1').update(publicBytes(this.keys.publicKey)).digest();
  private readonly name = `Porthole sandbox ${this.keyId.toString('hex', 0, 4)}`;
  private readonly hostKeys = newKeys();
  private readonly contexts = new Map<string, SecureContext>();

  constructor() {
    const signsCertificates = new asn1.BitString({ valueHex: Uint8Array.of(0x06), unusedBits: 1 });
    this.certificate = this.issue(this.name, this.keys.publicKey, [
      extension(OID.constraints, sequence(new asn1.Boolean({ value: true })), true),
      extension(OID.keyUsage, signsCertificates, true),
      extension(OID.subjectKey, new asn1.OctetString({ valueHex: this.keyId })),
    ]);
  }

  /** What a server needs to pass as `host`, a name or an address. */
  contextFor(host: string): SecureContext {
    const known = this.contexts.get(host);
    if (known) return known;
    const alternatives = (OWN_MACHINE.includes(host) ? OWN_MACHINE : [host]).map((name) =>
      isIP(name) ? implicit(7, addressBytes(name)) : implicit(2, Buffer.from(name)),
    );
    const context = createSecureContext({
      key: this.hostKeys.privateKey.export({ type: 'pkcs8', format: 'pem' }),
      cert: this.issue('Porthole stand-in', this.hostKeys.publicKey, [
        extension(OID.alternativeNames, sequence(...alternatives)),
        extension(OID.purposes, sequence(oid(OID.serverPurpose))),
        extension(OID.authorityKey, sequence(implicit(0, this.keyId))),
      ]),
    });
    if (this.contexts.size === MOST_REMEMBERED) this.contexts.clear();
    this.contexts.set(host, context);
    return context;
  }

  /** RFC 5280, section 4.1. */
  private issue(subject: string, key: KeyObject, extensions: asn1.Sequence[]): string {
    const algorithm = sequence(oid(OID.ecdsaWithSha256));
    const fromNow = (ms: number): asn1.UTCTime => new asn1.UTCTime({ valueDate: new Date(Date.now() + ms) });
    const body = sequence(
      explicit(0, new asn1.Integer({ value: 2 })),
      new asn1.Integer({ valueHex: Uint8Array.of(1, ...randomBytes(15)) }),
      algorithm,
      named(this.name),
      sequence(fromNow(-DAY), fromNow(LIFETIME)),
      named(subject),
      asn1.fromBER(publicBytes(key)).result,
      explicit(3, sequence(...extensions)),
    );
    const signature = sign('sha256', new Uint8Array(body.toBER()), this.keys.privateKey);
    const signed = sequence(body, algorithm, new asn1.BitString({ valueHex: signature }));
    return new X509Certificate(new Uint8Array(signed.toBER())).toString();
  }
}
