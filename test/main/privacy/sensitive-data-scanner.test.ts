import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { SensitiveDataScanner } from '../../../src/main/privacy/sensitive-data-scanner.ts'

const RANDOM_TOKEN = 'q7Zr2LmX9vB4nT6kW1pY8sD3fH5jC0gA'
const scanKinds = (text, patterns = []) => new SensitiveDataScanner(patterns).scanTexts([text]).map(({ kind }) => kind)

const SENSITIVE_SAMPLES = [
  ...['nvapi-', 'hf_', 'sk-', 'sk-ant-api03-', 'ghp_', 'xoxb-'].map((prefix) => ['api_key', prefix + RANDOM_TOKEN]),
  ['api_key', `AKIA${RANDOM_TOKEN.slice(0, 16).toUpperCase()}`],
  ['api_key', `aws_secret_access_key = ${RANDOM_TOKEN}/x+Y`],
  [
    'private_key',
    `-----BEGIN OPENSSH PRIVATE KEY-----\n${RANDOM_TOKEN}${RANDOM_TOKEN}\n-----END OPENSSH PRIVATE KEY-----`,
  ],
  ['token', `eyJ${RANDOM_TOKEN}.eyJ${RANDOM_TOKEN}.${RANDOM_TOKEN}`],
  ['token', `Authorization: Bearer ${RANDOM_TOKEN}`],
  ['password', 'postgres://admin:s3cr3tpw@db.lab.org/main'],
  ['password', 'DB_PASSWORD=swordfish'],
  ['password', 'password: swordfish'],
  ['password', '{"password": "correct horse battery"}'],
  ['password', 'my password is hunter22.'],
  ['password', 'mysql --password hunter22'],
  ['password', 'PASSWORD="$ecret99"'],
  ['password', 'PASSWORD=Summer.Time2024'],
  ['password', 'postgres://u:p@ss@host/db'],
  ['password', 'Password:\n  hunter22'],
  ['password', '**Password:** hunter22'],
  ['password', '<password>hunter22</password>'],
  ['password', 'mysql -uroot -phunter22'],
  ['password', 'machine dgx login ana password hunter22'],
  ['password', 'the password for root is hunter22'],
  ...[
    'pw: Summer2024!',
    'log in with user bob and password S3cret!pw',
    'I changed the password to Blue42sky',
    'the password for the prod database is Blue42sky',
    'PGPASSWORD=swordfish psql -h db',
    '"pass": "Blue42sky"',
    'redis-cli -a Blue42sky',
    'docker login -u bob -p Blue42sky',
    "CREATE USER bob WITH PASSWORD 'Blue42sky';",
    "define('DB_PASSWORD', 'Blue42sky');",
    '- name: DB_PASSWORD\n  value: Blue42sky',
    `root:$6$salt$${RANDOM_TOKEN}:19000`,
  ].map((text) => ['password', text]),
  ...['DGX_KEY=', 'my key is ', 'vllm serve m --api-key ', 'wandb login ', 'Cookie: sessionid='].map((prefix) => [
    'api_key',
    prefix + RANDOM_TOKEN,
  ]),
  ['api_key', `os.environ["OPENAI_API_KEY"] = "${RANDOM_TOKEN}"`],
  ['phone', 'reach me on 415 555 2671'],
  ['email', 'Write to ana.lima@uni-bonn.de.'],
  ['phone', '+44 20 7946 0958'],
  ['phone', '(415) 867-5309'],
  ['phone', '010-2345-6789'],
  ['card', '4539 1488 0343 6467'],
  ['card', '3782 822463 10005'],
  ['iban', 'DE89 3704 0044 0532 0130 00 EUR'],
  ['national_id', '536-22-8714'],
  ['national_id', '900101-1234568'],
  ['national_id', '11010519491231002X'],
]

describe.each(SENSITIVE_SAMPLES)('%s in %j', (kind, text) => {
  test('is detected, and its preview reveals at most 4 characters', () => {
    const findings = new SensitiveDataScanner([]).scanTexts([text])
    expect(findings.map((finding) => finding.kind)).toEqual([kind])
    expect(findings[0].preview.replaceAll('•', '').length).toBeLessThanOrEqual(4)
  })

  test('produces the same finding regardless of escaping, whitespace or invisible characters', () => {
    const line = `Here:\n${text}\nThanks`
    const variants = [
      JSON.stringify(line),
      JSON.stringify(JSON.stringify(line)).replaceAll('/', '\\/').replaceAll('@', '\\u0040'),
      line.replaceAll(' ', '\u00a0').replaceAll('\n', '\r\n'),
      [...line].join('\u200b'),
    ]
    const scanner = new SensitiveDataScanner([])
    for (const variant of variants) expect(scanner.scanTexts([variant])).toEqual(scanner.scanTexts([text]))
  })
})

test.each([
  'password = getpass()',
  'connect(user=user, password=password)',
  'password: string',
  'The password is SHA-256 hashed',
  'pad_token = "<|reserved_special_token_0|>"',
  'PRIMARY_KEY = "customer_id_2024"',
  'first pass: 100ms',
  '--- PASS: TestUtf8Reader (0.00s)',
  'ssh -p 22 ubuntu@dgx01.cs.uni.edu',
  'scp a.txt me@host.uni.edu:/tmp',
  'y = x@self.weight',
  'postgres://postgres:postgres@localhost:5432/db',
  'PWD=/home/ana2',
  'if password:\n    login2(user)',
  'const password = process.env.DB_PASSWORD',
  'PASSWORD=$DB_PASS',
  'api_key = "YOUR_API_KEY_12345"',
  'The password is incorrect.',
  'max_token = 4096',
  'git@github.com:lab/repo.git someone@example.com icon@2x.png react@19.3.1',
  '+@pytest.mark.slow',
  'class="sk-toggleable__label-arrow-container"',
  '2026-01-04 11:33:27 +0000 took 1767526407123 ns at 192.168.100.200, loss 0.4539148803436467',
  '4539 1488 0343 6468 DE89 3704 0044 0532 0130 01',
  '550e8400-e29b-41d4-a716-446655440000',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----"))',
])('reports no finding for %j', (text) => expect(scanKinds(text)).toEqual([]))

test('detects an API key in arbitrary surrounding text', () => {
  const contextArbitrary = fc.string({ unit: 'grapheme' })
  fc.assert(
    fc.property(contextArbitrary, contextArbitrary, (before, after) =>
      scanKinds(`${before} hf_${RANDOM_TOKEN} ${after}`).includes('api_key'),
    ),
    { seed: 5 },
  )
})

test('matches user patterns regardless of case and Unicode spaces, and supports backslashes', () => {
  expect(scanKinds('about PROJECT\u00a0falcon', ['Project Falcon'])).toEqual(['pattern'])
  expect(scanKinds('CORP\\nadia', ['corp\\\\\\w+'])).toEqual(['pattern'])
})

test('terminates on a catastrophic-backtracking pattern and scans a long line to its end', () => {
  expect(scanKinds(`${'a'.repeat(1_000_000)} hf_${RANDOM_TOKEN}`, ['(a+)+z$'])).toEqual(['api_key'])
})

test('adds one `more` finding for the values beyond the limit', () => {
  const kinds = scanKinds(Array.from({ length: 2000 }, (_, index) => `u${index}@lab.org`).join(' '))
  expect(kinds).toHaveLength(501)
  expect(kinds.at(-1)).toBe('more')
})
