import type { ModuleUse } from '@/lib/fleet/code-view'
import type { ModuleIndex } from '../modules/module-index'
import type { Draft, Rule } from './rule'

function doubtsAbout({ link: { repo, ref, refKind, tag }, evidence }: ModuleUse, modules: ModuleIndex): Draft[] {
  const doubts: Draft[] = []
  if (refKind === 'branch' || refKind === 'default-branch') {
    const message = `It follows ${ref ? `the branch \`${ref}\`` : 'the default branch'} of \`${repo}\`, so its code can change with no commit here.`
    doubts.push({ severity: 'warning', message, remedy: 'Refer to a tag.', evidence: [evidence] })
  }
  const movedFrom = refKind === 'tag' && modules.tagOf(repo, tag)?.movedFrom
  if (movedFrom) {
    const message = `The tag \`${tag}\` of \`${repo}\` has moved: it used to be ${movedFrom.slice(0, 10)}. A fresh \`init\` gets other code than an old working copy has.`
    doubts.push({
      severity: 'warning',
      message,
      remedy: 'Check the difference, and release a new tag rather than move one.',
      evidence: [evidence],
    })
  }
  const staleBecause = modules.repos.get(repo ?? '')?.staleBecause
  if (staleBecause) {
    const message = `\`${repo}\` was read from an earlier copy: ${staleBecause}`
    // A tag or a commit is taken to stay what it was. A branch is not.
    doubts.push({
      severity: refKind === 'tag' || refKind === 'commit' ? 'note' : 'gap',
      message,
      remedy: 'Scan again once it can be reached.',
      evidence: [evidence],
    })
  }
  return doubts
}

export const moduleRef: Rule = {
  id: 'module-ref',
  title: 'A module’s ref can change under it',
  check: ({ view, code }) => (code?.uses ?? []).flatMap((use) => doubtsAbout(use, view.modules)),
}
