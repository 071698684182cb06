import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { gzipSync, zstdCompressSync } from 'node:zlib'
import { createSync, Header } from 'tar'
import { expect, test } from 'vitest'
import { findPrivateOllama, getCondaSpec, installOllama } from '../../../../src/main/model-setup/ollama/install.ts'
import { type HostPlatform, listReleaseAssets } from '../../../../src/main/model-setup/ollama/install-release.ts'
import { startHttpServer } from '../../../support/http.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const linux: HostPlatform = { platform: 'linux', arch: 'x64', gpu: null }
const mac: HostPlatform = { platform: 'darwin', arch: 'arm64', gpu: null }

function createTarArchive(path: string) {
  const cwd = createTempDirectory()
  mkdirSync(dirname(join(cwd, path)), { recursive: true })
  writeFileSync(join(cwd, path), `contents of ${path}`, { mode: 0o755 })
  createSync({ cwd, file: join(cwd, 'out.tar') }, [path])
  return readFileSync(join(cwd, 'out.tar'))
}

/** Encodes a symlink tar header directly, because creating symlinks on Windows requires privileges. */
function createSymlinkEntry(path: string, linkpath: string) {
  const block = Buffer.alloc(512)
  new Header({ path, linkpath, type: 'SymbolicLink', mode: 0o777, size: 0 }).encode(block, 0)
  return block
}

async function startReleaseServer(failureMode?: 'altered' | 'unlisted' | 'stall') {
  const assets: Record<string, Buffer> = {
    'ollama-darwin.tgz': gzipSync(createTarArchive('ollama')),
    'ollama-linux-amd64-rocm.tar.zst': zstdCompressSync(
      Buffer.concat([
        createSymlinkEntry('lib/rocm.so.6', 'rocm.so.6.1'),
        createSymlinkEntry('lib/rocm.so', 'rocm.so.6'),
        createTarArchive('lib/rocm.so.6.1'),
      ]),
    ),
    'ollama-linux-amd64.tar.zst': zstdCompressSync(createTarArchive('bin/ollama')),
  }
  const checksumLines = Object.entries(assets).map(
    ([name, data]) => `${createHash('sha256').update(data).digest('hex')}  ./${name}\n`,
  )
  const release = await startHttpServer(({ url = '' }, response) => {
    if (url === '/sha256sum.txt') response.end(checksumLines.slice(0, failureMode === 'unlisted' ? 2 : 3).join(''))
    else if (failureMode === 'stall') response.writeHead(200, { 'content-length': 1000 }).write('start')
    else response.end(failureMode === 'altered' ? zstdCompressSync(createTarArchive('ollama')) : assets[basename(url)])
  })
  return { release, directory: createTempDirectory(), host: linux, micromamba: null }
}

test.each([
  [linux, 'bin/ollama'],
  [mac, 'ollama'],
])('extracts the official release for %o and reuses the installation', async (host, path) => {
  const options = { ...(await startReleaseServer()), host }
  const program = await installOllama(options)
  expect(readFileSync(program, 'utf8')).toBe(`contents of ${path}`)
  expect(findPrivateOllama(options.directory)).toBe(program)
  expect(await installOllama(options)).toBe(program)
})

test.skipIf(process.platform === 'win32')(
  'installs the ROCm libraries, including chained symlinks, for an AMD GPU',
  async () => {
    const program = await installOllama({ ...(await startReleaseServer()), host: { ...linux, gpu: 'amd' } })
    expect(readFileSync(join(program, '../../lib/rocm.so'), 'utf8')).toBe('contents of lib/rocm.so.6.1')
  },
)

test.each([
  ['altered', /doesn't match its published checksum/],
  ['unlisted', /publishes no checksum/],
] as const)('rejects an %s archive and installs nothing', async (failureMode, message) => {
  const options = await startReleaseServer(failureMode)
  await expect(installOllama(options)).rejects.toThrow(message)
  expect(readdirSync(options.directory)).toEqual([])
})

test('an aborted installation leaves no executable', async () => {
  const options = await startReleaseServer('stall')
  const abortController = new AbortController()
  const pendingInstall = installOllama({
    ...options,
    signal: abortController.signal,
    onProgress: ({ bytes }) => bytes && abortController.abort(),
  })
  await expect(pendingInstall).rejects.toThrow(/abort/)
  expect(findPrivateOllama(options.directory)).toBeNull()
})

test('falls back to the official release when micromamba fails', async () => {
  // Node exits with an error when given micromamba's arguments.
  const program = await installOllama({ ...(await startReleaseServer()), micromamba: process.execPath })
  expect(readFileSync(program, 'utf8')).toBe('contents of bin/ollama')
})

test('never selects a CPU build for a host that may have a GPU', () => {
  expect(getCondaSpec(linux)).toMatch(/cpu\*$/)
  expect(getCondaSpec({ ...linux, gpu: 'nvidia' })).toMatch(/cuda\*$/)
  expect(getCondaSpec({ ...linux, gpu: 'amd' })).toBeNull()
  expect(getCondaSpec({ ...linux, platform: 'win32' })).toBeNull()
  expect(getCondaSpec(mac)).not.toMatch(/cpu/)
})

test('selects the archive for each platform and throws for an unsupported one', () => {
  expect(listReleaseAssets({ ...linux, platform: 'win32' })).toEqual(['ollama-windows-amd64.zip'])
  expect(listReleaseAssets({ ...linux, arch: 'arm64' })).toEqual(['ollama-linux-arm64.tar.zst'])
  expect(() => listReleaseAssets({ ...linux, arch: 'riscv64' })).toThrow(/no release for linux on riscv64/)
})
