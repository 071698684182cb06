import { X509Certificate } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { expandTilde } from '../platform/data-paths.ts'
import { ConnectionError } from './model-errors.ts'

/** About four times the size of a complete system CA bundle. */
const MAX_CA_FILE_BYTES = 1_000_000
const PEM_BLOCK = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g

/** Reads the PEM bundle or DER file at `path` and returns its certificates as PEM strings. */
export async function readCaCertificates(path: string): Promise<string[]> {
  const file = expandTilde(path)
  const createTlsError = (reason: string): ConnectionError =>
    new ConnectionError('tls', `The CA file ${path} ${reason}`)
  let bytes: Buffer
  try {
    const stats = await stat(file)
    if (!stats.isFile() || stats.size > MAX_CA_FILE_BYTES) throw new Error('expected a regular file of at most 1 MB')
    bytes = await readFile(file)
  } catch (error) {
    throw createTlsError(`can’t be read: ${getErrorMessage(error)}.`)
  }
  const blocks = [...bytes.toString().matchAll(PEM_BLOCK)].map(([, body = '']) => Buffer.from(body, 'base64'))
  try {
    return (blocks.length > 0 ? blocks : [bytes]).map((der) => new X509Certificate(der).toString())
  } catch {
    throw createTlsError(
      'contains no certificate. Use the .pem or .crt file of the CA that signed the server’s certificate.',
    )
  }
}
