import { attributeOf, type Block, type Body } from '@/lib/hcl/ast'
import { referencesIn } from '@/lib/hcl/walk'
import { isWorthRecording } from '../../compatibility/features'
import { ACCEPTED_NAMES, hasListedMembers, type NameKind, nameOf } from '../../compatibility/names'
import type { RecordUse } from './recorder'

interface Member {
  name: string
  line: number
  /** Null for an argument. */
  block: Block | null
}

/** Beside their meta-arguments, these hold names that a provider or a module defines. */
const OPEN_BLOCKS = /^syntax:(resource|data|ephemeral|module|provider)$/
/** In an open block, an argument of such a name is the provider's or the module's. */
const ONLY_AS_BLOCK = /\.(locals|lifecycle)$|^syntax:module\.provider$/

function membersOf({ attributes, blocks }: Body): Member[] {
  return [
    ...attributes.map(({ name, line }) => ({ name, line, block: null })),
    ...blocks.map((block) => ({ name: block.type, line: block.line, block })),
  ]
}

/** Records the arguments and blocks of a body that the language defines, as far down as the tables list them. */
export function inspectNames(kind: NameKind, path: string[], body: Body, use: RecordUse): void {
  const parent = nameOf(kind, ...path)
  for (const { name, line, block } of membersOf(body)) {
    const id = nameOf(kind, ...path, name)
    if (OPEN_BLOCKS.test(parent) && (!ACCEPTED_NAMES.has(id) || (!block && ONLY_AS_BLOCK.test(id)))) continue
    if (isWorthRecording(id, parent)) use(id, line)
    if (block && hasListedMembers(id)) inspectNames(kind, [...path, name], block.body, use)
  }
}

/** The names that a top-level block of a module brings beside its own syntax. */
export function inspectLabelledNames({ type, labels: [label = ''], body, line }: Block, use: RecordUse): void {
  if (type === 'variable' && ACCEPTED_NAMES.has(nameOf('variable-name', label)))
    use(nameOf('variable-name', label), line)
  if (type === 'terraform') inspectExperiments(body, use)
  if (type === 'resource' || type === 'removed') inspectProvisioning(body, use)
  if ((type === 'resource' || type === 'data') && ACCEPTED_NAMES.has(nameOf('builtin', label))) {
    const isMeta = (name: string): boolean => name === 'dynamic' || ACCEPTED_NAMES.has(nameOf('syntax', type, name))
    inspectOwned(
      'builtin',
      label,
      line,
      membersOf(body).filter(({ name }) => !isMeta(name)),
      use,
    )
  }
}

function inspectExperiments(settings: Body, use: RecordUse): void {
  const experiments = attributeOf(settings, 'experiments')
  if (!experiments) return
  for (const [name = ''] of referencesIn(experiments.value)) use(nameOf('experiment', name), experiments.line)
}

function inspectProvisioning(resource: Body, use: RecordUse): void {
  for (const {
    type,
    labels: [label = ''],
    body,
    line,
  } of resource.blocks) {
    if (type === 'connection') for (const member of membersOf(body)) use(nameOf('connection', member.name), member.line)
    if (type !== 'provisioner') continue
    const own = membersOf(body).filter(
      ({ name }) => !['when', 'on_failure', 'connection', 'dynamic', '_'].includes(name),
    )
    // Any other provisioner is a plugin, which every release looks for alike.
    if (ACCEPTED_NAMES.has(nameOf('provisioner', label))) inspectOwned('provisioner', label, line, own, use)
    inspectProvisioning(body, use)
  }
}

function inspectOwned(kind: NameKind, owner: string, line: number, members: Member[], use: RecordUse): void {
  const parent = nameOf(kind, owner)
  use(parent, line)
  for (const member of hasListedMembers(parent) ? members : []) {
    const id = nameOf(kind, owner, member.name)
    if (isWorthRecording(id, parent)) use(id, member.line)
  }
}
