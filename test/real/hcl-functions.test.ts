import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, mkdirSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { constantScope } from '@/lib/hcl/functions'
import { fileFunctions } from '@/lib/hcl/functions/files'
import { MountedTree } from '@/lib/terraform/file-tree'
import { resultOf } from '../support/expressions'
import { memoryTree } from '../support/memory-tree'
import { fixtureText } from '../support/modules'
import { toolPath } from '../support/tools'

const FILES = {
  'a.yaml': 'a: 1\n',
  '.hidden.yaml': '',
  'env/prod/b.yaml': '',
  'env/c.json': '',
  'env/d1.txt': '',
  'list.tftpl': '%{ for name in names ~}\n  - ${upper(name)}\n%{ endfor ~}\n$${kept} 100%\n',
  'whole.tftpl': '${names}',
}
const FILE_EXPRESSIONS = [
  'file("env/../a.yaml")',
  'file("missing")',
  'filebase64("a.yaml")',
  'fileexists("a.yaml")',
  'fileexists("missing")',
  ...[
    '*.yaml',
    '**/*.yaml',
    '**/c*',
    'env/**',
    'env/*',
    '*/*/*',
    'env/*.{json,txt}',
    'env/d?.txt',
    'env/[a-c].*',
    'a.yaml',
    'env/c.json',
    './*.yaml',
    'none/*',
  ].map((pattern) => `fileset(".", "${pattern}")`),
  'fileset("env", "**/*.yaml")',
  'templatefile("list.tftpl", { names = ["a", "b"] })',
  'templatefile("whole.tftpl", { names = ["a"] })',
  'templatefile("list.tftpl", {})',
]

const folder = mkdtempSync(join(tmpdir(), 'tfleet-console-'))
afterAll(() => rmSync(folder, { recursive: true }))

const withoutNegativeZero = (_, value) => (value === 0 ? 0 : value)

/** One run answers them all: `try` turns each failure into a value. */
function askTerraform(expressions) {
  const attempts = expressions.map((expression) => `try({ value = ${expression} }, { fails = true })`)
  const output = execFileSync(toolPath('terraform-1.9.8', 'terraform'), ['console'], {
    cwd: folder,
    input: `base64encode(jsonencode([${attempts.join(', ')}]))\n`,
    encoding: 'utf8',
  })
  const results = JSON.parse(Buffer.from(JSON.parse(output), 'base64').toString(), withoutNegativeZero)
  return expressions.map((expression, index) => ({ expression, ...results[index] }))
}

test('operators and pure functions agree with terraform console, and so does their recording', () => {
  const recorded = JSON.parse(fixtureText('compatibility/expressions.json'))
  const expressions = recorded.map(({ expression }) => expression)
  const real = askTerraform(expressions)
  expect(expressions.map((expression) => resultOf(expression))).toEqual(real)
  expect(recorded).toEqual(real)
})

test('file functions agree with terraform console', () => {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
  const functions = fileFunctions(new MountedTree(memoryTree(FILES), '/repo').accessFrom('.'))
  const pure = constantScope()
  const scope = { ...pure, findFunction: (name) => functions.get(name) ?? pure.findFunction(name) }
  expect(FILE_EXPRESSIONS.map((expression) => resultOf(expression, scope))).toEqual(askTerraform(FILE_EXPRESSIONS))
})
