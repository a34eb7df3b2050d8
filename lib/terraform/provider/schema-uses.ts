import { groupBy, unique } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { Position } from '../module/files'

/**
 * The names in one file that a provider's schema must have, with their lines and without any value. A module has
 * thousands at each of its tags, so they are kept as text. Lines in the text count from `line`.
 */
export interface SchemaUses extends Position {
  text: string
  isOverride?: true
}

export interface FileUses {
  blocks: BlockUse[]
  reads: AttributeRead[]
  /** Outputs whose value is a resource or a part of one, of which callers may read more. */
  outputs: { name: string; value: Reference; depth: number }[]
}

export interface BlockUse {
  /** `aws_vpc.main`, `data.aws_vpc.main`, `ephemeral.aws_kms_secrets.main` or `provider.aws`. */
  address: string
  /** The provider's local name. */
  provider: string
  line: number
  members: MemberUse[]
}

const FORMS = {
  argument: '=',
  null: '!',
  /** These two are only for arguments whose values an upgrade guide restricts. */
  'accepted-value': '+',
  'refused-value': '%',
  block: '{',
  dynamic: '[',
  /** In JSON only the schema tells a block from a map. A map's keys are part of a value, so all are kept as digests. */
  object: '(',
} as const
export type MemberForm = keyof typeof FORMS

export interface MemberUse {
  name: string
  form: MemberForm
  line: number
  members: MemberUse[]
}

/** What stands among the steps of a reference in place of a key, which is a value. */
export const STEP = { splat: '*', eachElement: '~', number: '0', key: '?' } as const

const STEP_MARKS = new Set<string>(Object.values(STEP))

export function isName(step: string): boolean {
  return !STEP_MARKS.has(step)
}

export interface Reference {
  /** A block's address, or `module.NAME`. */
  address: string
  /** Attribute names, and the marks of `STEP`. */
  steps: string[]
}

export interface AttributeRead extends Reference {
  line: number
  /** `try` or `can` would hide its failure. */
  isGuarded: boolean
}

const END = '}'
const HOLDS_MEMBERS: readonly MemberForm[] = ['block', 'dynamic', 'object']
const FORM_BY_MARK = new Map(Object.entries(FORMS).map(([form, mark]) => [mark as string, form as MemberForm]))
const MEMBER = /^(.*)([=!+%{[(])(-?\d*)$/

export function hiddenName(name: string): string {
  return `#${digest(name).slice(0, 6)}`
}

export function isHiddenName(name: string): boolean {
  return name.startsWith('#')
}

/** A quoted label or a JSON key may hold anything. Terraform refuses those that this changes. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]/gu, '_') || '_'
}

/** One line for each block, for each distinct read and for each output. */
export function encodeUses({ blocks, reads, outputs }: FileUses): string {
  const pathOf = ({ address, steps }: Reference): string => `${address} ${steps.join('.')}`
  const byPath = groupBy(reads, (read) => `${read.isGuarded ? 'G' : 'R'} ${pathOf(read)}`)
  return [
    ...blocks.map((block) => ['B', block.address, block.provider, block.line, ...encodeMembers(block)].join(' ')),
    ...[...byPath].map(([path, same]) => `${path} ${unique(same.map(({ line }) => line)).join(' ')}`),
    ...outputs.map(({ name, value, depth }) => `O ${pathOf(value)} ${name} ${depth}`),
  ].join('\n')
}

/** Each member gives its distance from the line before, unless that is 1. */
function encodeMembers(block: BlockUse): string[] {
  const words: string[] = []
  let previous = block.line
  const add = ({ name, form, line, members }: MemberUse): void => {
    words.push(`${name}${FORMS[form]}${line - previous === 1 ? '' : line - previous}`)
    previous = line
    members.forEach(add)
    if (HOLDS_MEMBERS.includes(form)) words.push(END)
  }
  block.members.forEach(add)
  return words
}

export function decodeUses({ text, line: start }: SchemaUses): FileUses {
  const uses: FileUses = { blocks: [], reads: [], outputs: [] }
  for (const entry of text.split('\n')) {
    const [kind, address = '', second = '', ...rest] = entry.split(' ')
    const steps = second.split('.').filter(Boolean)
    if (kind === 'B') {
      const line = start + Number(rest[0])
      uses.blocks.push({ address, provider: second, line, members: decodeMembers(rest.slice(1), line) })
    } else if (kind === 'O') {
      uses.outputs.push({ name: rest[0] ?? '', value: { address, steps }, depth: Number(rest[1]) })
    } else {
      for (const line of rest) uses.reads.push({ address, steps, line: start + Number(line), isGuarded: kind === 'G' })
    }
  }
  return uses
}

function decodeMembers(words: string[], start: number): MemberUse[] {
  const top: MemberUse[] = []
  const open = [top]
  let line = start
  for (const word of words) {
    const [, name = '', mark = '', distance] = MEMBER.exec(word) ?? []
    const form = FORM_BY_MARK.get(mark)
    if (!form) {
      open.pop()
      continue
    }
    line += distance ? Number(distance) : 1
    const member: MemberUse = { name, form, line, members: [] }
    open.at(-1)?.push(member)
    if (HOLDS_MEMBERS.includes(form)) open.push(member.members)
  }
  return top
}

/** The type of the block at an address, as a schema names it. */
export function typeAt(address: string): string {
  return address.slice(0, address.lastIndexOf('.'))
}
