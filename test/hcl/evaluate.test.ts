import { describe, expect, test } from 'vitest'
import { constantScope } from '@/lib/hcl/functions'
import { fileFunctions } from '@/lib/hcl/functions/files'
import { HclObject, toPlain, Unknown, unread } from '@/lib/hcl/values'
import { MountedTree } from '@/lib/terraform/file-tree'
import { valueOf } from '../support/expressions'
import { memoryTree } from '../support/memory-tree'

const names = { u: new Unknown('the cause') }

describe('an unknown', () => {
  test.each([
    ['{ a = u, b = 1 }.b', 1],
    ['[u, 2][1]', 2],
    ['length([u, u])', 2],
    ['keys({ a = u })', ['a']],
    ['true ? 1 : u', 1],
    ['u && false', false],
    ['true || u', true],
    ['merge(u, { a = 1 }).a', 1],
    ['lookup({ a = 1 }, "a", u)', 1],
    ['coalesce("a", u)', 'a'],
    ['try(1, u)', 1],
    ['keys({ for k, v in { a = u } : k => v })', ['a']],
    ['{ a = u } == null', false],
  ])('does not spoil %s', (source, expected) => {
    expect(toPlain(valueOf(source, names))).toEqual(expected)
  })

  test.each([
    'u.a[0]',
    'u + 1',
    'u == null',
    'u ? 1 : 1',
    'u && true',
    'upper(u)',
    'try(u, 1)',
    'try(u.a, 1)',
    'can(u)',
    'merge({ a = 1 }, u).a',
    'keys(merge(u, { a = 1 }))',
    'lookup(merge(u, { a = 1 }), "b", 2)',
    'length(toset([u, 1]))',
    'length(flatten([u]))',
    'length(compact([u]))',
    'coalesce(u, "a")',
    '[for x in [1] : x if u]',
    '{ (u) = 1 }',
    'u[*].a',
  ])('spoils %s, and keeps its reason', (source) => {
    expect(valueOf(source, names)).toEqual(new Unknown('the cause'))
  })

  test.each(['"a/${u}/b"', 'format("a/%s/%s", u, "b")', 'join("/", ["a", u, "b"])', '"a${"/${u}/"}b"'])(
    'leaves the text around it known in %s',
    (source) => {
      expect(valueOf(source, names).knownParts).toEqual(['a/', '/b'])
    },
  )

  test.each(['upper("a${u}")', '"a${u}" == "b"', '["a${u}"] != ["b"]', 'try("a${u}", "b")'])(
    'says nothing of the text of %s',
    (source) => {
      expect(valueOf(source, names).knownParts).toEqual(['', ''])
    },
  )

  test.each([
    'timestamp()',
    'try(uuid(), "a")',
    'tolist([]) == []',
    'pow(2, 64)',
    '9007199254740992 + 1',
    'pathexpand("~/a")',
  ])('stands for %s, which only Terraform can settle', (source) => {
    expect(valueOf(source)).toMatchObject({ isError: false })
  })
})

describe('limits', () => {
  test.each([
    ['loops', '[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]'],
    ['products', 'setproduct(range(1000), range(1000), range(1000))'],
    ['padding', 'format("%999999999s", "a")'],
    ['indentation', 'indent(999999999, "a\\nb")'],
    ['text that multiplies', `${'replace('.repeat(12)}"a"${', "a", "aaaaaaaaaa")'.repeat(12)}`],
    ['lists that double', `jsonencode(${'[for x in '.repeat(60)}[1]${' : [x, x]]'.repeat(60)})`],
    ['long chains', `1${' + 1'.repeat(20_000)}`],
  ])('stop %s', (_, source) => {
    expect(valueOf(source)).toMatchObject({ isError: false, reason: expect.stringMatching(/limit/) })
  })

  test('stop deferred entries that chain without end', () => {
    let map = HclObject.of({ a: 1 })
    for (let level = 0; level < 50_000; level++) {
      const inner = map
      map = HclObject.of({ a: () => inner.get('a') })
    }
    expect(valueOf('map.a', { map }).reason).toMatch(/too deeply/)
  })

  test('a pattern cannot backtrack', () => {
    expect(valueOf(`regexall("^(a+)+$", "${'a'.repeat(200)}!")`)).toEqual([])
  })
})

describe('files', () => {
  const tree = memoryTree({
    'app/a.txt': 'A',
    'b.txt': 'B',
    'app/self.tftpl': '${templatefile("self.tftpl", {})}',
    [`app/${'a'.repeat(100)}`]: '',
  })
  const functions = fileFunctions(new MountedTree(tree, '/repo').accessFrom('app'))
  const withFiles = (source) => valueOf(source, {}, { ...constantScope(), findFunction: (name) => functions.get(name) })

  test('are read relative to the folder, anywhere in the repo', () => {
    expect(withFiles('[file("a.txt"), file("../b.txt"), file(abspath("a.txt"))]')).toEqual(['A', 'B', 'A'])
  })

  test.each(['file("../../b.txt")', 'file("/b.txt")', 'fileexists("/repo-2/a")', 'fileset("..", "../*")'])(
    '%s is out of reach',
    (source) => {
      expect(withFiles(source)).toEqual(unread({ message: 'the path lies outside the scanned repo' }))
    },
  )

  test('a template that includes itself, and a glob of many stars, come to an end', () => {
    expect(withFiles('templatefile("self.tftpl", {})').reason).toMatch(/limit/)
    expect(withFiles(`fileset(".", "${'*a'.repeat(30)}b")`).items).toEqual([])
  })
})
