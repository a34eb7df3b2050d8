import { posix } from 'node:path'
import { UserError } from '@/lib/common/errors'
import type { Place } from '@/lib/fleet/model'
import { backportPatch } from '@/lib/reports/patch/backport-patch'
import { folderTree } from '@/lib/sources/folder-tree'
import { printResult } from '../output'

/** `tfleet patch --backport`. It reads only the working folder, which is a clone of the module repo. */
export function backport(constraint: string, at: readonly string[] = []): void {
  if (at.length === 0) throw new UserError('--backport needs --at FILE:LINE, for each line to change.')
  printResult(backportPatch(folderTree(process.cwd()), at.map(parsePlace), constraint))
}

function parsePlace(text: string): Place {
  const [, file, line] = /^(.+):([1-9]\d*)$/s.exec(text) ?? []
  if (!file) throw new UserError(`--at "${text}" is not FILE:LINE.`)
  return { file: posix.normalize(file), line: Number(line) }
}
