import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createTempDirectory } from './temp-directory.ts'

/** Creates a CA. Returns its certificate path as `ca`, and a key and signed certificate for `subject` as `tls`. */
export function createCertificateAuthority(subject = 'IP:127.0.0.1') {
  const cwd = createTempDirectory()
  const runOpenssl = (commandLine: string) => execFileSync('openssl', commandLine.split(' '), { cwd, stdio: 'pipe' })
  writeFileSync(join(cwd, 'names'), `subjectAltName=${subject}\n`)
  const newKeyArgs = 'req -newkey rsa:2048 -nodes -sha256'
  runOpenssl(`${newKeyArgs} -x509 -subj /CN=Lab -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem`)
  runOpenssl(`${newKeyArgs} -subj /CN=server -keyout server.key -out server.csr`)
  runOpenssl('x509 -req -sha256 -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out server.pem')
  const readCertificateFile = (name: string) => readFileSync(join(cwd, name))
  return {
    ca: join(cwd, 'ca.pem'),
    tls: { key: readCertificateFile('server.key'), cert: readCertificateFile('server.pem') },
  }
}
