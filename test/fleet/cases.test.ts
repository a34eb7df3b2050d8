import { describe, expect, it } from 'vitest'
import { unique } from '@/lib/common/collections'
import { CodeView } from '@/lib/fleet/code-view'
import type { Fleet, Stack } from '@/lib/fleet/model'
import { filesOfCase, REPO_CASES, type RepoCase } from '../support/repo-cases'
import { problems, scan } from './support'

function sorted(items: unknown[]) {
  return items.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)))
}

/** A stack in the form of the cases. */
function described({ code, location }: Stack, { outlines }: Fleet) {
  if (!code) throw new Error('no bucket was scanned, so every stack has code')
  const link = code.source?.link
  const modules = new CodeView(code, code.tool ?? 'terraform', outlines).uses
    .filter((use) => use.address && use.link.kind === 'git')
    .map(({ address, link: { url, subdir, ref } }) => ({ address, url, subdir, ref }))
  return {
    path: code.path,
    variant: code.variant ?? undefined,
    backend: location,
    source: link ? { url: link.url, subdir: link.subdir, ref: link.ref } : null,
    pinnedVersion: code.pin?.version ?? null,
    pinSource: code.pin?.file,
    pinSpec: code.pin?.spec ?? undefined,
    tool: code.tool === 'opentofu' ? code.tool : undefined,
    modules: modules.length > 0 ? modules : undefined,
    unresolved: code.backend.kind === 'unresolved' ? ['backend'] : undefined,
  }
}

function check(fleet: Fleet, { expected }: RepoCase) {
  expect(fleet.stacks.map((stack) => described(stack, fleet))).toEqual(expected.stacks)

  const pathOf = (id: string) => fleet.stacks.find((stack) => stack.id === id)?.code?.path
  const edges = fleet.edges.filter(({ consumer, producer }) => consumer !== producer)
  expect(unique(edges.map(({ consumer, producer }) => `${pathOf(consumer)} ${pathOf(producer)}`)).sort()).toEqual(
    expected.edges.map((pair) => pair.join(' ')).sort(),
  )

  const reads = fleet.stacks.flatMap(({ code, location }) =>
    (code?.reads ?? []).flatMap(({ target }) => {
      if (target.kind !== 's3') return [target]
      const isSelfRead = target.bucket === location?.bucket && target.key === location.key
      const { bucket, key } = target
      return isSelfRead ? [] : [{ path: code?.path, variant: code?.variant ?? undefined, bucket, key } as object]
    }),
  )
  expect(sorted(reads)).toEqual(sorted(expected.reads ?? []))

  const missing = fleet.problems.filter(({ kind }) => kind === 'missing-dependency')
  expect(missing.map(({ stacks, message }) => [pathOf(stacks[0] ?? ''), message])).toEqual(
    (expected.danglingEdges ?? []).map(([consumer, target]) => [consumer, expect.stringContaining(target)]),
  )
  expect(problems(fleet, 'unreadable-code')).toEqual([])
}

describe.each(REPO_CASES)('$name', (repoCase) => {
  it('gives its stacks, edges and reads', async () => {
    check(await scan(filesOfCase(repoCase)), repoCase)
  })

  it('gives the same when every file has CRLF and a byte order mark', async () => {
    const files = Object.entries(repoCase.files).map(([path, text]) => [
      path,
      `\uFEFF${text.replace(/^\uFEFF/, '').replace(/\r?\n/g, '\r\n')}`,
    ])
    check(await scan(filesOfCase({ ...repoCase, files: Object.fromEntries(files) })), repoCase)
  })
})
