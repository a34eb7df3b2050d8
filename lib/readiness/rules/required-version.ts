import { groupBy, unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { formatRelease } from '@/lib/terraform/version'
import { describeUse, refusalsIn } from '../modules/admission'
import { type Draft, MAX_EVIDENCE, type Move, type Rule } from './rule'

function adviceForModule({ view, code, to }: Move, use: ModuleUse): Pick<Draft, 'remedy' | 'fix'> {
  const nearest = code && view.modules.adviceFor(code, use, to).nearest
  const { repo, tag, ref } = use.link
  const fix = { title: `Backport or leave \`${repo}\` at \`${tag ?? ref ?? 'its default branch'}\``, stack: null }
  if (nearest)
    return {
      remedy: `Use \`${nearest.name}\`, the nearest tag that admits ${formatRelease(to)}, or backport a wider constraint.`,
      fix,
    }
  return { remedy: `No later tag admits ${formatRelease(to)}. Release one with a wider constraint.`, fix }
}

export const requiredVersion: Rule = {
  id: 'required-version',
  title: 'A version constraint refuses it',
  check(move) {
    const { code, to, profile } = move
    const byUse = groupBy(code ? refusalsIn(code, to) : [], ({ use }) => use)
    return [...byUse].map(([use, refusals]): Draft => {
      const texts = listOf(unique(refusals.map(({ text }) => `"${text}"`)), 3)
      const setting = refusals.every(({ isTerragrunts }) => isTerragrunts)
        ? 'terraform_version_constraint'
        : 'required_version'
      const fault = refusals.some(({ isInvalid }) => isInvalid)
        ? `is not a constraint that ${formatRelease(to)} accepts`
        : `refuses ${formatRelease(to)}`
      const ownFix = {
        title: `Change the constraint in \`${refusals[0]?.evidence.file}\``,
        stack: refusals[0]?.evidence.file.startsWith(`${code?.code.path}/`) ? profile.id : null,
      }
      return {
        severity: 'blocker',
        message: `\`${setting}\` ${texts}${use ? ` in ${describeUse(use)}` : ''} ${fault}.`,
        evidence: [...refusals.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence), ...(use ? [use.evidence] : [])],
        ...(use
          ? adviceForModule(move, use)
          : { remedy: `Change the constraint so that it admits ${formatRelease(to)}.`, fix: ownFix }),
      }
    })
  },
}
