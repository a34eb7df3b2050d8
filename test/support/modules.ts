import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { required } from '@/lib/common/collections'
import { OutlineBuilder } from '@/lib/terraform/module/build-outline'
import type { ModuleLibrary } from '@/lib/terraform/module/library'
import { type OutlineTree, outlineTree } from '@/lib/terraform/module/outline-tree'
import { ModuleLoader, type ModuleNode } from '@/lib/terraform/module/tree'
import { readState } from '@/lib/terraform/state/read-state'
import type { StateSummary } from '@/lib/terraform/state/summary'
import type { Tool } from '@/lib/terraform/version'
import { memoryTree } from './memory-tree'

const FIXTURES = join(import.meta.dirname, '../fixtures')

export const fixtureNames = (folder: string): string[] => readdirSync(join(FIXTURES, folder)).sort()
export const fixtureText = (path: string): string => readFileSync(join(FIXTURES, path), 'utf8')

export const NO_MODULES: ModuleLibrary = { resolve: () => ({ kind: 'unavailable', reason: 'the host is down' }) }

/** One module repo, whatever the URL, with these files at each ref. */
export function libraryOf(refs: Record<string, Record<string, string>>): ModuleLibrary {
  return {
    resolve({ repo, kind, ref }) {
      const repository = { id: repo, kind, tags: [], fingerprint: '', staleBecause: null, open: () => null }
      const files = refs[ref ?? '']
      if (!files) return { kind: 'unavailable', reason: 'it has no such ref', repository }
      const modulePackage = { key: `${repo}@${ref}`, tree: memoryTree(files), root: '.' }
      return { kind: 'found', repository, package: modulePackage, refKind: 'tag', tag: ref }
    },
  }
}

export function loadModule(files: Record<string, string>, library = NO_MODULES): ModuleNode {
  return new ModuleLoader(library).load({ key: 'live', tree: memoryTree(files), root: '.' }, '.')
}

export function outlineOf(files: Record<string, string>, tool: Tool = 'terraform', library = NO_MODULES): OutlineTree {
  const builder = new OutlineBuilder()
  return required(outlineTree(tool, builder.outlines, builder.idOf(loadModule(files, library))))
}

export function summaryOf(state: unknown): StateSummary {
  const reading = readState('terraform.tfstate', Buffer.from(typeof state === 'string' ? state : JSON.stringify(state)))
  if (reading.kind !== 'state') throw new Error(`Not a readable state: ${JSON.stringify(reading)}`)
  return reading.summary
}
