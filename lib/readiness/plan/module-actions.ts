import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import { describeUse, worksOn } from '../modules/admission'
import type { Backport } from '../modules/backport'
import { isClean, jumpOf, loses, warningsOf } from '../modules/jump'
import type { TagOption } from '../modules/module-index'
import type { Profile } from '../profile'
import type { Action } from './types'

interface Subject {
  view: FleetView
  profile: Profile
  code: CodeView
  use: ModuleUse
  backport: Backport | undefined
}

/** The tag bumps of one module along a stack's steps. `releases` starts with today's; the result has one list a step. */
export function moduleActions(subject: Subject, releases: readonly Release[]): Action[][] {
  const { view, code, use, backport } = subject
  let current: { tag: string | null; tree: OutlineTree | null } = { tag: use.link.tag, tree: use.tree }
  return releases.slice(1).map((to, index): Action[] => {
    if (!current.tree || worksOn(current.tree, to)) return []
    const from = releases[index] ?? to
    const previous = current.tag ?? use.link.ref
    if (backport) {
      current = { tag: backport.tag, tree: null }
      const text = `Change ${describeUse(use)} to the backport \`${backport.tag}\`, which changes only the constraint.`
      return [
        {
          ...baseOf(use, previous, backport.tag),
          text,
          timing: 'with',
          via: [],
          awaitsRelease: true,
          destroys: false,
          warnings: [],
        },
      ]
    }
    const option = chooseTag(subject, current.tag, releases.slice(index + 1))
    if (!option) {
      current = { ...current, tree: null }
      const text = `Release a tag of \`${use.link.repo}\` that works on ${formatRelease(to)}, and use it in place of \`${previous ?? 'HEAD'}\`.`
      return [{ kind: 'code', text, evidence: use.evidence }]
    }
    current = { tag: option.name, tree: code.effective(use, option.tree) }
    const withNew = jumpOf(view, subject.profile, use, option, to)
    const withOld =
      from.tool === to.tool && worksOn(option.tree, from) ? jumpOf(view, subject.profile, use, option, from) : null
    // A bump that changes something is best applied on its own, unless the old binary would get it wrong.
    const goesFirst =
      withOld !== null &&
      (!isClean(withNew) || withNew.moved > 0) &&
      withOld.atRisk.length + withOld.errors.length === 0
    const jump = goesFirst ? withOld : withNew
    const warnings = warningsOf(jump)
    const stops =
      jump.via.length > 0 ? `, applying ${jump.via.map((tag) => `\`${tag}\``).join(' and then ')} on the way` : ''
    const when = goesFirst ? `First, still on ${formatRelease(from)}, change and apply` : 'Change'
    const caution =
      withOld && withOld.atRisk.length > 0
        ? [`Do not apply it with ${formatRelease(from)}, whose ordering bug can destroy objects.`]
        : []
    const text = [
      `${when} ${describeUse({ ...use, link: { ...use.link, tag: previous } })} to \`${option.name}\`${stops}.`,
      ...warnings,
      ...caution,
    ].join(' ')
    return [
      {
        ...baseOf(use, previous, option.name),
        text,
        timing: goesFirst ? 'before' : 'with',
        via: jump.via,
        awaitsRelease: false,
        destroys: loses(jump),
        warnings,
      },
    ]
  })
}

function baseOf({ address, link, evidence }: ModuleUse, from: string | null, to: string) {
  return { kind: 'module', address, repo: link.repo ?? '', from, to, evidence } as const
}

/** One tag for the rest of the way if there is one, else one for this step. A ref that is no tag goes to the latest. */
function chooseTag(
  { view: { modules }, code, use }: Subject,
  from: string | null,
  ahead: readonly Release[],
): TagOption | null {
  const next = ahead.slice(0, 1)
  if (from !== null) return modules.firstWorking(code, use, from, ahead) ?? modules.firstWorking(code, use, from, next)
  const latest = next[0] && modules.adviceFor(code, use, next[0]).latest
  return latest && next.every((release) => worksOn(latest.tree, release)) ? latest : null
}
