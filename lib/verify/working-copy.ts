import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, posix } from 'node:path'
import type { Diagnostic } from '@/lib/fleet/validation'
import type { Block, Body } from '@/lib/hcl/ast'

export interface CopiedFile {
  /** Relative to the top of the copy. */
  path: string
  text: string
  /** Null for a file that tfleet adds. `line` is set for a generated one, all of whose lines come from one block. */
  origin: (Omit<NonNullable<Diagnostic['at']>, 'line'> & { line?: number }) | null
  /** For Terraform code: its blocks, and the address of its module. */
  code?: { body: Body; module: string }
}

/** A stack's code, ready to be written to an empty folder. */
export interface WorkingCopy {
  /** Equal for copies to which the binary must give the same answer. Their files are then in the same order. */
  key: string
  /** The folder in which the binary runs. */
  root: string
  files: CopiedFile[]
}

export function writeCopy({ root, files }: WorkingCopy, directory: string): string {
  for (const { path, text } of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), text)
  }
  mkdirSync(join(directory, root), { recursive: true })
  return join(directory, root)
}

/** The index of the file that the binary names, or -1. */
export function indexOfFile({ root, files }: WorkingCopy, named: string): number {
  const path = posix.join(root, named.replaceAll('\\', '/'))
  return files.findIndex((file) => file.path === path)
}

export function blockAt({ code }: CopiedFile, line: number): Block | undefined {
  return code?.body.blocks.findLast((block) => block.line <= line)
}

/** Both come from the code and not from the binary, whose addresses can hold instance keys. */
export function locate(file: CopiedFile | undefined, line: number): Pick<Diagnostic, 'address' | 'at'> {
  if (!file?.origin) return { address: null, at: null }
  const block = blockAt(file, line)
  const address = [file.code?.module, block && addressOf(block, line)].filter(Boolean).join('.')
  return { address: address || null, at: { ...file.origin, line: file.origin.line ?? Math.max(line, 1) } }
}

function addressOf({ type, labels, body }: Block, line: number): string | undefined {
  if (type === 'locals') {
    const local = body.attributes.findLast((attribute) => attribute.line <= line)
    return local && `local.${local.name}`
  }
  if (labels.length === 0) return undefined
  return (type === 'resource' ? labels : [type === 'variable' ? 'var' : type, ...labels]).join('.')
}
