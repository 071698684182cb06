import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { MIGRATIONS } from '../../src/main/store/migrations/index.ts'

/** SHA-256 digests of what each release shipped. Add an entry for a new release; never change an existing one. */
const RELEASES = [
  {
    version: '0.1.0',
    migrationCount: 7,
    migrations: '136d50b1f25453de6f398f55060596b383c18a70bec1a8942c152cc4c961cd19',
    fixtures: {
      'releases/0.1.0.sqlite': 'c681639063223b54e34b7642fb6dc6232d0b1d7d230e0f04d73e4d3dedd546f2',
      'releases/0.1.0.expected': '7ffde9d912d8358ce71ab41a2d359a15b849d0ba8b5164c94403cfd13a994410',
      'releases/0.1.0-backup.zip': 'cca6509ff9d4826e66d03a1b3d2695647796ed37f830f8de70652febeb0cb5b6',
      'routing/route-states-0.1.0.jsonl': '76cc3cc990b72918aa55285f69ea0e3ee5d5ca77a36ee187633e09a2963a829a',
    },
  },
]

const hashFixture = (path) => hash('sha256', readFileSync(new URL(`../fixtures/${path}`, import.meta.url)))

test.each(RELEASES)('the migrations and fixtures of $version are unchanged', (release) => {
  expect(hash('sha256', JSON.stringify(MIGRATIONS.slice(0, release.migrationCount)))).toBe(release.migrations)
  for (const [path, digest] of Object.entries(release.fixtures)) expect(hashFixture(path), path).toBe(digest)
})
