import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { LIMITS } from '@/lib/hcl/limits'
import { folderTree } from '@/lib/sources/folder-tree'
import { snapshotOfFolder } from '@/lib/sources/git/local-clone'
import { GitRepository } from '@/lib/sources/git/repository'
import { archiveTree } from '@/lib/sources/registry/archive'
import type { FileTree } from '@/lib/terraform/file-tree'
import { makeRepo } from '../support/git'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'

async function gitTree(directory: string): Promise<FileTree> {
  const repository = new GitRepository(await snapshotOfFolder(directory))
  return repository.tree(repository.find(null)!.tree)
}

function archived(directory: string, program: string, args: (archive: string) => string[]): Promise<FileTree> {
  const archive = join(temporaryDirectory(), 'module.tar.gz')
  execFileSync(program, args(archive), { cwd: directory })
  return archiveTree(readFileSync(archive))
}

const KINDS: Record<string, (directory: string) => FileTree | Promise<FileTree>> = {
  'a folder': folderTree,
  'a git revision': gitTree,
  'an archive by git': (directory) => archived(directory, 'git', (archive) => ['archive', '-o', archive, 'HEAD']),
  'a zip by git': (directory) =>
    archived(directory, 'git', (archive) => ['archive', '--format=zip', '-o', archive, 'HEAD']),
  'an archive by tar': (directory) => archived(directory, 'tar', (archive) => ['-czf', archive, '.']),
}

describe.each(Object.entries(KINDS))('%s', (_, open) => {
  const treeOf = async (files: Files) => open(makeRepo(files).directory)

  it('lists in order, without .git, and reads any name', async () => {
    const deep = `${'long-folder/'.repeat(12)}main.tf`
    const deeper = `größer/${'n'.repeat(120)}.tf`
    const tree = await treeOf({ 'b.tf': '\uFEFFb', 'a.tf': '', 'z/ü x.tf': 'ü', [deep]: 'deep', [deeper]: 'deeper' })
    expect(tree.files('.')).toEqual(['a.tf', 'b.tf'])
    expect(tree.directories('.')).toEqual(['größer', 'long-folder', 'z'])
    expect(['a.tf', 'b.tf', 'z/ü x.tf', deep, deeper].map((path) => tree.read(path).text)).toEqual([
      '',
      'b',
      'ü',
      'deep',
      'deeper',
    ])
    expect(['.', 'z', 'a.tf', 'a.tf/x', 'no', '.git/config', '..'].map((path) => tree.kind(path))).toEqual([
      'directory',
      'directory',
      'file',
      null,
      null,
      null,
      null,
    ])
    expect([tree.files('no'), tree.files('a.tf')]).toEqual([[], []])
    expect(tree.read('z').problem).toBe('there is no such file')
  })

  it('follows links that stay inside', async () => {
    const tree = await treeOf({
      'shared/versions.tf': 'versions',
      'shared/deep/up.tf': { link: '../versions.tf' },
      'app/versions.tf': { link: '../shared/versions.tf' },
      'app/linked': { link: '../shared/deep' },
    })
    expect([tree.files('app'), tree.directories('app'), tree.kind('app/linked')]).toEqual([
      ['versions.tf'],
      [],
      'directory',
    ])
    expect([tree.read('app/versions.tf').text, tree.read('app/linked/up.tf').text]).toEqual(['versions', 'versions'])
  })

  it('gives a problem for links that leave, dangle or loop', async () => {
    const outside = writeFiles(temporaryDirectory(), { secret: 'secret' })
    const tree = await treeOf({
      absolute: { link: join(outside, 'secret') },
      climbing: { link: `../${outside.split('/').at(-1)}/secret` },
      config: { link: '.git/config' },
      dangling: { link: 'nothing' },
      folder: { link: outside },
      loop: { link: 'loop' },
    })
    expect(tree.files('.')).toHaveLength(6)
    for (const name of tree.files('.'))
      expect(tree.read(name)).toEqual({ problem: expect.stringContaining('symbolic link') })
    expect(tree.read('folder/secret').text).toBeUndefined()
  })

  it('refuses a file past the limit', async () => {
    const tree = await treeOf({ 'at.tf': 'x'.repeat(LIMITS.fileBytes), 'past.tf': 'x'.repeat(LIMITS.fileBytes + 1) })
    expect(tree.read('past.tf').problem).toContain('limit of 4 MiB')
    expect(tree.read('at.tf').text).toHaveLength(LIMITS.fileBytes)
  })

  it("has a fingerprint that follows a folder's own files and its links' targets", async () => {
    const repo = makeRepo({
      'a/main.tf': '1',
      'a/link.tf': { link: '../shared.tf' },
      'shared.tf': '1',
      'b/main.tf': '2',
    })
    const after = async (files: Files) => {
      repo.commit(files)
      return (await open(repo.directory)).fingerprint('a')
    }
    const first = await after({})
    expect(await after({ 'a/sub/main.tf': 'new', 'b/main.tf': '3' })).toBe(first)
    const changed = [
      await after({ 'a/main.tf': '2' }),
      await after({ 'shared.tf': '2' }),
      await after({ 'a/new.tf': '' }),
    ]
    expect(new Set([first, ...changed, (await open(repo.directory)).fingerprint('b')]).size).toBe(5)
  })
})

describe('only a folder', () => {
  it('never opens a FIFO', () => {
    const root = writeFiles(temporaryDirectory(), { 'link.tf': { link: 'pipe.tf' } })
    execFileSync('mkfifo', [join(root, 'pipe.tf')])
    const tree = folderTree(root)
    expect(tree.files('.').map((name) => tree.read(name).problem)).toEqual(Array(2).fill('it is not a regular file'))
  })

  it('names a folder that cannot be listed', () => {
    const root = writeFiles(temporaryDirectory(), { 'app/main.tf': '' })
    const tree = folderTree(root)
    expect(tree.directories('.')).toEqual(['app'])
    rmSync(join(root, 'app'), { recursive: true })
    expect(() => tree.files('app')).toThrow(new UserError(`Cannot list the folder ${root}/app: it does not exist.`))
  })

  it('notices an edit that keeps the size and the modification time', async () => {
    const root = writeFiles(temporaryDirectory(), { 'main.tf': '1' })
    const file = join(root, 'main.tf')
    utimesSync(file, 1000, 1000)
    const [before, { ctimeMs }] = [folderTree(root).fingerprint('.'), statSync(file)]
    writeFiles(root, { 'main.tf': '2' })
    do utimesSync(file, 1000, 1000)
    while (statSync(file).ctimeMs === ctimeMs)
    expect(folderTree(root).fingerprint('.')).not.toBe(before)
  })
})

describe.each(Object.entries(KINDS).slice(0, 2))('%s, for writing a patch', (_, open) => {
  it('tells of a byte order mark, and where links lead', async () => {
    const files = { 'a/x.tf': '\uFEFFx', 'y.tf': 'y', 'b/x.tf': { link: '../a/x.tf' }, c: { link: 'a' } }
    const tree = await open(makeRepo(files).directory)
    expect([tree.read('a/x.tf'), tree.read('y.tf')]).toEqual([{ text: 'x', hasBom: true }, { text: 'y' }])
    const paths = ['b/x.tf', 'c/x.tf', 'y.tf', 'no/z', '.']
    expect(paths.map((path) => tree.realPath?.(path))).toEqual(['a/x.tf', 'a/x.tf', 'y.tf', 'no/z', '.'])
  })
})
