import type { Position } from '../module/files'
import { GUIDE_CHANGES, type GuideChange, holdsAt } from './guides'
import type { ModuleUses, ProviderBlock } from './module-uses'
import { isSpelledAs } from './schema-faults'
import { isName, type MemberUse } from './schema-uses'

/** A line that a change in an upgrade guide affects. */
export interface GuideUse extends Position {
  change: GuideChange
  /** The one of the change's paths. */
  path: string
  isRefused: boolean
}

/** For every change that holds at the version, however long ago it came. */
export function guideUsesOf({ blocks, reads }: ModuleUses, source: string, version: string): GuideUse[] {
  const changes = GUIDE_CHANGES.filter((change) => change.source === source && holdsAt(change, version))
  return changes.flatMap((change) => {
    const isAffected = (use: { source: string; type: string }): boolean =>
      use.source === source && use.type === change.type
    return change.paths.flatMap((path): GuideUse[] => {
      if (change.when !== 'reads') return blocks.filter(isAffected).flatMap((block) => usesIn(block, change, path))
      return reads
        .filter((read) => isAffected(read) && read.steps.filter(isName).join('.') === path)
        .map(({ file, line }) => ({ change, path, file, line, isRefused: false }))
    })
  })
}

type Parent = Position & { members: (MemberUse & { file?: string })[] }

function membersNamed(parent: Parent, name: string): (MemberUse & Position)[] {
  return parent.members
    .filter((member) => member.form !== 'null' && isSpelledAs(name, member.name))
    .map((member) => ({ file: parent.file, ...member }))
}

function usesIn(block: ProviderBlock, change: GuideChange, path: string): GuideUse[] {
  if (change.alsoSets?.every((name) => membersNamed(block, name).length === 0)) return []
  const names = path.split('.')
  const last = names.pop() ?? ''
  const parents = names.reduce<Parent[]>((outer, name) => outer.flatMap((each) => membersNamed(each, name)), [block])
  const useAt = ({ file, line }: Position, isRefused = false): GuideUse => ({ change, path, file, line, isRefused })
  return parents.flatMap((parent) => {
    const given = membersNamed(parent, last)
    if (change.when === 'omits') return given.length === 0 ? [useAt(parent)] : []
    return given
      .filter(({ form }) => form !== 'accepted-value')
      .map((member) => useAt(member, change.isRefused ?? member.form === 'refused-value'))
  })
}
