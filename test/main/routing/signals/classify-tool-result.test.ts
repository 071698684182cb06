import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { classifyToolResult } from '../../../../src/main/routing/signals/classify-tool-result.ts'

const classifyToolCall = (name, args, content, overrides = {}) =>
  classifyToolResult({ name, arguments: JSON.stringify(args), content, ...overrides })
const classifyBashCall = (command, content = '', overrides = {}) =>
  classifyToolCall('bash', { command }, content, overrides)
const TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: bad row'

describe('tool call class', () => {
  test.each([
    ['cd src && cat a.py', 'read'],
    ['ls x 2>/dev/null', 'read'],
    ['grep -n "a > b; rm x" f | head', 'read'],
    ['find . -name "*.py" | xargs grep -l patch', 'read'],
    ['for f in *.md; do wc -l "$f"; done', 'read'],
    ['git -C repo --no-pager diff # then > edit', 'read'],
    ['LC_ALL=C /usr/bin/sed -n 1,9p f', 'read'],
    ["cat > a.sh <<'EOF'\nmake\nEOF", 'write'],
    ['echo x | sudo tee f', 'write'],
    ["python -c \"open('f', 'w').write('x')\"", 'write'],
    ["sed -i 's/a/b/' f", 'edit'],
    ['git checkout src/a.py', 'edit'],
    ['npx prettier src --write', 'edit'],
    ['black --check .', 'other'],
    ['npm test | tail -20', 'other'],
    ['make 2>&1 | tee build.log', 'other'],
    ['make > /tmp/log', 'other'],
    ['bin/test core', 'other'],
    ['python <<EOF\nprint(1)\nEOF', 'other'],
  ])('classifies the command %j as %s', (command, expectedClass) =>
    expect(classifyBashCall(command).class).toBe(expectedClass),
  )

  test.each([
    ['str_replace_editor', { command: 'view' }, 'read'],
    ['str_replace_editor', { command: 'create' }, 'write'],
    ['str_replace_editor', { command: 'insert' }, 'edit'],
    ['execute_bash', { command: 'ls' }, 'read'],
    ['shell', { command: ['bash', '-lc', 'rg "a b" src'] }, 'read'],
    ['shell', { command: ['apply_patch', '*** Begin Patch'] }, 'edit'],
    ['exec_command', { cmd: 'touch a' }, 'write'],
    ['MultiEdit', {}, 'edit'],
    ['TodoWrite', {}, 'plan'],
    ['mcp__files__read_file', {}, 'read'],
    ['send_mail', {}, 'other'],
  ])('classifies the tool %s with arguments %j as %s', (name, args, expectedClass) =>
    expect(classifyToolCall(name, args, '').class).toBe(expectedClass),
  )
})

describe('severity', () => {
  test.each([
    '<returncode>3</returncode>\n<output>\n</output>',
    'x\n[Command finished with exit code 3]',
    'x\n\nCommand exited with code 3',
    'Exit code: 3\nWall time: 1 seconds\nOutput:\nx',
    'Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 3\nOutput:\nx',
    '{"output":"x","metadata":{"exit_code":3}}',
    '{"stdout":"","stderr":"x","returncode":3}',
  ])('parses the exit code from %j', (content) => {
    expect(classifyBashCall('make', content).severity).toBe(0.3)
    expect(classifyBashCall('make', content.replace('3', '0')).severity).toBe(0)
  })

  test.each([
    ['make', 'CUDA out of memory', 1],
    ['npm test | tail -20', 'AssertionError\n[Exit code 0]', 0.7],
    ["cat > a.py <<'EOF'\nx\nEOF\npython a.py", TRACEBACK, 0.7],
    ['node a.js', 'TypeError: x\n    at f (a.js:1)', 0.7],
    ['make', 'TypeError: x', 0],
    ['make', 'a.c:3:1: error: expected ;', 0.7],
    ['make', '    raise ValueError("out of memory")', 0],
    ['python a.py', 'Caught the expected ValueError: x\n[Exit code 0]', 0],
    ['python a.py', 'FAIL: wrong total\n[Exit code 0]', 0.3],
    ['sleep 99', '[Timed out after 5 ms. If it needs longer, raise timeout_ms.]', 0.7, { isError: true }],
    ['cd logs && cat run.log', TRACEBACK, 0],
    ['cat run.log; grep zzz f', `${TRACEBACK}\n[Exit code 1]`, 0, { isError: true }],
    ['grep zzz f', '', 0, { isError: true }],
    ['grep -r x .', 'grep: a.pyc: binary file matches\n[Exit code 1]', 0],
    ['diff a b', '< out of memory\n[Exit code 1]', 0],
    ['make | grep error', '[Exit code 1]', 0, { isError: true }],
    ['grep x gone', 'grep: gone: No such file or directory\n[Exit code 2]', 0.7],
    ['ls gone', "ls: cannot access 'gone': No such file or directory", 0.7],
    ['make', 'Command aborted', 0, { isError: true }],
  ])('the command %j with output %j has severity %d', (command, content, severity, overrides = {}) => {
    expect(classifyBashCall(command, content, overrides).severity).toBe(severity)
  })

  test('scans for errors only in the output of tools that execute code', () => {
    for (const name of ['read', 'web_fetch', 'ask_wiki', 'edit'])
      expect(classifyToolCall(name, {}, 'out of memory').severity).toBe(0)
    expect(classifyToolCall('execute_ipython_cell', { code: 'f()' }, TRACEBACK).severity).toBe(0.7)
  })

  test('a failed edit has `changed: false`', () => {
    const failed = { severity: 0.7, changed: false }
    expect(classifyToolCall('Edit', {}, '<tool_use_error>String to replace not found</tool_use_error>')).toMatchObject(
      failed,
    )
    expect(classifyToolCall('apply_patch', {}, 'apply_patch verification failed: no such lines')).toMatchObject(failed)
    expect(classifyBashCall('git apply a.diff', 'error: patch failed: a.py:3\n[Exit code 1]')).toMatchObject(failed)
    expect(classifyToolCall('Edit', {}, 'Updated.')).toMatchObject({ severity: 0, changed: true })
  })

  test.each(['denied', 'blocked', 'stopped'])('a call with outcome %s is neither a failure nor a change', (outcome) => {
    const signal = classifyToolCall('write', {}, 'Error: no', { declared: { class: 'write', outcome } })
    expect(signal).toMatchObject({ severity: 0, changed: false, fingerprint: null })
  })
})

describe('test summaries', () => {
  test.each([
    ['==== 5 passed, 1 xfailed in 0.2s ====', '==== 4 passed, 8 errors in 0.2s ===='],
    ['Ran 3 tests in 0.1s\n\nOK (skipped=1)', 'Ran 3 tests in 0.1s\n\nFAILED (failures=1)'],
    [' Tests  \u001b[32m7 passed\u001b[0m (7)', ' Tests  \u001b[31m1 failed\u001b[0m | 6 passed (7)'],
    ['  4 passing (9ms)', '  3 passing (9ms)\n  1 failing'],
    ['# pass 2\n# fail 0', '# pass 1\n# fail 1'],
    [' 2 pass\n 0 fail', ' 1 pass\n 1 fail'],
    ['ok  \texample.com/a\t0.01s', 'ok  \texample.com/a\t0.01s\nFAIL\texample.com/b\t0.01s'],
    ['test result: ok. 2 passed; 0 failed', 'test result: FAILED. 1 passed; 1 failed'],
    ['5 examples, 0 failures', '5 examples, 2 failures'],
    ['Tests run: 5, Failures: 0, Errors: 0', 'Tests run: 5, Failures: 0, Errors: 1'],
  ])('parses %j as a pass and %j as a failure', (passingOutput, failingOutput) => {
    expect(classifyBashCall('make test | tail', passingOutput)).toMatchObject({ tests: 'pass', severity: 0 })
    expect(classifyBashCall('make test | tail', failingOutput)).toMatchObject({ tests: 'fail', severity: 0.7 })
  })

  test.each(['0 passed', 'Ran 0 tests in 0.0s\n\nOK', 'OK'])('does not parse %j as a pass', (output) => {
    expect(classifyBashCall('make test', output).tests).toBe('none')
  })

  test('does not count reading a test log as a pass', () => {
    expect(classifyBashCall('cat test.log', '5 passed').tests).toBe('none')
  })
})

test('a fingerprint ignores numbers and paths but distinguishes errors and commands', () => {
  const getErrorFingerprint = (error) =>
    classifyBashCall('make', `Traceback (most recent call last):\n${error}`).fingerprint
  expect(getErrorFingerprint('ValueError: row 12 of /tmp/a.csv')).toBe(
    getErrorFingerprint('ValueError: row 97 of data/b.csv'),
  )
  expect(getErrorFingerprint('ValueError: bad row')).not.toBe(getErrorFingerprint('KeyError: name'))
  const getEmptyOutputFingerprint = (command) =>
    classifyBashCall(command, '[Exit code 1]', { isError: true }).fingerprint
  expect(getEmptyOutputFingerprint('./a')).not.toBe(getEmptyOutputFingerprint('./b'))
})

test.each(['a', ' ', '1', 'error ', '"', 'a|'])(
  'detects an error in the middle of a 10 MB line with filler %j',
  (unit) => {
    const half = unit.repeat(5_000_000 / unit.length)
    const filler = 'x'.repeat(5_000_000)
    expect(classifyBashCall(`make ${half}${half}`, `${filler} out of memory ${half}`).severity).toBe(1)
  },
)

test('returns a bounded signal without input text for any call', () => {
  const fragments = fc.constantFrom(
    'cat',
    'make',
    'bash -c',
    ' ',
    '"',
    "'",
    '\\',
    '\n',
    '<<',
    '>',
    '|',
    '#',
    '$(',
    'secret',
    'Error: ',
    '{',
  )
  const text = fc.array(fragments, { maxLength: 20 }).map((parts) => parts.join(''))
  fc.assert(
    fc.property(
      fc.constantFrom('bash', 'edit', 'x'),
      text,
      text,
      fc.boolean(),
      (name, command, content, useRawArguments) => {
        const signal = classifyToolResult({
          name,
          arguments: useRawArguments ? command : JSON.stringify({ command }),
          content,
        })
        expect(JSON.stringify(signal)).toMatch(/^(?!.*secret).{0,160}$/)
        if (signal.severity >= 0.7) expect(signal.fingerprint).not.toBeNull()
      },
    ),
    { seed: 1, numRuns: 1000 },
  )
})
