import type { ModuleIndex } from '@/lib/analysis/module-index'
import { groupBy, required } from '@/lib/common/collections'
import { pinnedBy } from '@/lib/terraform/constraint'
import type { OutlineLink } from '@/lib/terraform/module/outline'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'

function doubtsAbout({ kind, repo, ref, refKind, tag }: OutlineLink, modules: ModuleIndex): FindingDraft[] {
  const doubts: FindingDraft[] = []
  const followsBranch = refKind === 'branch' || refKind === 'default-branch'
  const followsRange = kind === 'registry' && tag !== null && (ref === null || pinnedBy(ref) === null)
  if (followsBranch) {
    const message = `It follows ${ref ? `the branch \`${ref}\`` : 'the default branch'} of \`${repo}\`, so its code can change with no commit here.`
    doubts.push({ severity: 'warning', message, remedy: 'Refer to a tag.' })
  }
  if (followsRange) {
    const message = `It takes the newest version of \`${repo}\`${ref ? ` that "${ref}" allows` : ''}, today \`${tag}\`. An old working copy may have another.`
    doubts.push({ severity: 'note', message, remedy: 'Pin one version, so that a fresh `init` changes no code.' })
  }
  const movedFrom = refKind === 'tag' && modules.tagOf(repo, tag)?.movedFrom
  if (movedFrom) {
    const message = `The tag \`${tag}\` of \`${repo}\` has moved: it used to be ${movedFrom.slice(0, 10)}. A fresh \`init\` gets other code than an old working copy has.`
    doubts.push({
      severity: 'warning',
      message,
      remedy: 'Check the difference, and release a new tag rather than move one.',
    })
  }
  const staleBecause = modules.repos.get(repo ?? '')?.staleBecause
  if (staleBecause) {
    const message = `\`${repo}\` was read from an earlier copy: ${staleBecause}`
    // A tag or a commit is assumed not to change. A branch or a range can.
    const severity = followsBranch || followsRange ? 'gap' : 'note'
    doubts.push({ severity, message, remedy: 'Scan again once it can be reached.' })
  }
  return doubts
}

export const moduleRef: Rule = {
  id: 'module-ref',
  title: 'A module’s code can change without a commit',
  findsGaps: true,
  check({ view, code }) {
    if (!code) return []
    // The calls include nested ones. `unread-module` reports those that could not be read at all.
    const calls = [...code.uses.filter(({ kind }) => kind === 'terragrunt-source'), ...code.all('outerCalls')]
    const byRef = groupBy(
      calls.filter(({ tree }) => tree),
      ({ link }) => `${link.repo}\n${link.ref}`,
    )
    return [...byRef.values()].flatMap((same) => {
      const evidence = same.slice(0, MAX_EVIDENCE).map((call) => call.evidence)
      return doubtsAbout(required(same[0]).link, view.modules).map((doubt) => ({ ...doubt, evidence }))
    })
  },
}
