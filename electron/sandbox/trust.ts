// Makes each runtime trust the gateway's authority. Nothing else needs trusting: the gateway is all that it can reach.
import { createHash, X509Certificate } from 'node:crypto';

/** Between them: Node, Bun, Deno, OpenSSL, Go, .NET, Rust, requests, httpx, pip, curl, Git, gRPC and AWS's kits. */
const VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'DENO_CERT',
  'GIT_SSL_CAINFO',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
  'AWS_CA_BUNDLE',
];

export const trustVariables = (bundle: string): Record<string, string> => ({
  ...Object.fromEntries(VARIABLES.map((name) => [name, bundle])),
  // The packaged runtime, on which the demo runs, ignores NODE_EXTRA_CA_CERTS.
  NODE_USE_SYSTEM_CA: '1',
});

function sized(bytes: Buffer, width: number): Buffer {
  const length = Buffer.alloc(width);
  length.writeUIntBE(bytes.length, 0, width);
  return Buffer.concat([length, bytes]);
}

/** A JKS file with one trusted certificate, and the password that every `cacerts` has. */
export function javaTrustStore(authority: string): Buffer {
  const [magic, version, entries, trustedCertificate] = ['feedfeed', '00000002', '00000001', '00000002'];
  const body = Buffer.concat([
    Buffer.from(magic + version + entries + trustedCertificate, 'hex'),
    sized(Buffer.from('gateway'), 2),
    Buffer.alloc(8),
    sized(Buffer.from('X.509'), 2),
    sized(new X509Certificate(authority).raw, 4),
  ]);
  // The phrase is part of the format.
  const digest = createHash('sha1').update(Buffer.from('changeit', 'utf16le').swap16()).update('Mighty Aphrodite');
  return Buffer.concat([body, digest.update(body).digest()]);
}
