import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, writeFile } from './scratch.js';

export function makeCertificates() {
  const folder = scratchFolder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'ignore' });
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1';
  writeFile(folder, 'names', 'subjectAltName=IP:127.0.0.1,DNS:localhost');
  openssl(`req -x509 ${key} -nodes -keyout ca.key -out ca.pem -subj /CN=made-up-ca -days 2`);
  for (const [name, protection] of [
    ['server', '-nodes'],
    ['client', '-passout pass:made-up-phrase'],
  ]) {
    openssl(`req ${key} ${protection} -keyout ${name}.key -out ${name}.csr -subj /CN=${name}`);
    openssl(
      `x509 -req -in ${name}.csr -CA ca.pem -CAkey ca.key -set_serial ${name.charCodeAt(0)} -out ${name}.pem -days 2 -extfile names`,
    );
  }
  const path = (name) => join(folder, name);
  return {
    path,
    tls: {
      key: readFileSync(path('server.key')),
      cert: readFileSync(path('server.pem')),
      ca: readFileSync(path('ca.pem')),
    },
  };
}
