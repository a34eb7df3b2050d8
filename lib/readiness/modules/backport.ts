import { quote } from 'shlex'
import { uniqueBy } from '@/lib/common/collections'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { evidenceIn, packagesBehind } from '@/lib/fleet/packages'
import type { ModuleRepo, Place } from '@/lib/fleet/model'
import { featureOf, featureStatus } from '@/lib/terraform/compatibility/features'
import { checkRequiredVersion } from '@/lib/terraform/compatibility/required-version'
import { compareVersions, formatRelease, type Release } from '@/lib/terraform/version'

/** A patch release of one tag that changes nothing but `required_version`. */
export interface Backport {
  repo: string
  from: string
  tag: string
  constraint: string
  edits: (Place & { was: string })[]
  diff: string
  /** To run in a clone of the module repo. */
  commands: string[]
}

export interface Need {
  use: ModuleUse
  /** Today's release, and then every stop and the target. */
  today: Release | null
  route: readonly Release[]
}

/** The backport that frees these uses of one tag, or why a constraint alone is not enough. */
export function proposeBackport(repo: ModuleRepo | undefined, from: string | null, needs: Need[]): Backport | string {
  if (repo?.kind !== 'git') return 'it is a registry module'
  const tag = from === null ? null : nextPatchName(from, new Set(repo.tags.map(({ name }) => name)))
  if (from === null || tag === null) return 'its ref is not a version tag'
  const releases = [...new Set(needs.flatMap(({ today, route }) => (today ? [today, ...route] : route)))]
  const edits: Backport['edits'] = []
  for (const { use, route } of uniqueBy(
    needs,
    (need) => `${need.use.link.outline} ${need.use.link.subdir} ${need.route.map(formatRelease).join()}`,
  )) {
    for (const [index, codePackage] of (use.tree ? packagesBehind(use.tree, use.link) : []).entries()) {
      const { features, constraints } = codePackage.facts
      for (const release of route) {
        const rejected = features.find(({ feature }) => featureStatus(feature, release) === 'error')
        if (rejected) return `it uses ${featureOf(rejected.feature).what}, which ${formatRelease(release)} rejects`
      }
      for (const constraint of constraints) {
        if (
          releases.every((release) => checkRequiredVersion(constraint.text, release, constraint.file) === 'satisfied')
        )
          continue
        if (index > 0) return `the constraint lies in a module that it calls, ${codePackage.repo}`
        const { file, line } = evidenceIn(codePackage, constraint)
        edits.push({ file, line, was: constraint.text })
      }
    }
  }
  const lowest = releases.map(({ version }) => version).sort(compareVersions)[0]
  return describe({
    repo: repo.id,
    from,
    tag,
    constraint: `>= ${lowest}`,
    edits: uniqueBy(edits, ({ file, line }) => `${file}:${line}`),
  })
}

/** A free name that sorts straight after the tag, so that it becomes the nearest one. */
export function nextPatchName(tag: string, taken: ReadonlySet<string>): string | null {
  const [, stem, major, minor = '0', patch = '0', prerelease] =
    /^(|v|.*?[/_@-]v?)(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?$/i.exec(tag) ?? []
  if (major === undefined) return null
  const next = prerelease ? tag : `${stem}${major}.${minor}.${Number(patch) + 1}`
  const twin = /v$/i.test(stem ?? '')
    ? next.replace(/v(?=\d+\.\d+\.\d+$)/i, '')
    : next.replace(/(?=\d+\.\d+\.\d+$)/, 'v')
  if (!taken.has(next) && !taken.has(twin)) return next
  for (let count = 1; ; count++) {
    const candidate = `${next}${prerelease ? '.' : '-'}backport.${count}`
    if (!taken.has(candidate)) return candidate
  }
}

function describe(backport: Omit<Backport, 'diff' | 'commands'>): Backport {
  const { from, tag, constraint, edits } = backport
  const diff = edits.flatMap(({ file, line, was }) => [
    `--- a/${file}`,
    `+++ b/${file}`,
    `@@ -${line} +${line} @@`,
    `-  required_version = "${was}"`,
    `+  required_version = "${constraint}"`,
  ])
  const rewrite = (line: number): string =>
    `s/required_version"?\\s*[=:]\\s*\\K"[^"]*"/"${constraint}"/ if $. == ${line}`
  const message = quote(`Allow Terraform ${constraint}`)
  const commands = [
    `git switch --detach ${quote(`refs/tags/${from}`)}`,
    ...edits.map(({ file, line }) => `perl -pi -e ${quote(rewrite(line))} ${quote(`./${file}`)}`),
    `git commit -a -m ${message}`,
    `git tag -a -m ${message} -- ${quote(tag)}`,
    `git push origin ${quote(`refs/tags/${tag}`)}`,
  ]
  return { ...backport, diff: diff.join('\n'), commands }
}
