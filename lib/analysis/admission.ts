import { cached } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import { inRepo } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { factsOf, type PackageFacts } from '@/lib/fleet/packages'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { checkRequiredVersion } from '@/lib/terraform/compatibility/required-version'
import { parseConstraint, satisfies } from '@/lib/terraform/constraint'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { Release } from '@/lib/terraform/version'

export interface Refusal {
  text: string
  isInvalid: boolean
  /** It is `terraform_version_constraint`, not `required_version`. */
  isTerragrunts: boolean
  evidence: FileEvidence
  use: ModuleUse | null
}

const admissions = new WeakMap<OutlineTree, Map<Release, boolean>>()
const acceptances = new WeakMap<OutlineTree, Map<Release, boolean>>()
const packagesByTree = new WeakMap<OutlineTree, PackageFacts[]>()

/** One kind of fact from a module and all that it calls. */
export function factsBehind<Kind extends keyof PackageFacts>(
  top: OutlineTree,
  kind: Kind,
): PackageFacts[Kind][number][] {
  const packages = cached(packagesByTree, top, () => {
    const trees = new Set([top])
    for (const tree of trees) for (const call of factsOf(tree).outerCalls) if (call.tree) trees.add(call.tree)
    return [...trees].map(factsOf)
  })
  return packages.flatMap((facts): PackageFacts[Kind][number][] => facts[kind])
}

/** Whether every `required_version` that was read in the tree is satisfied. */
export function admits(tree: OutlineTree, release: Release): boolean {
  return cached(
    cached(admissions, tree, () => new Map()),
    release,
    () => {
      const { constraints, outerCalls } = factsOf(tree)
      return (
        constraints.every(({ text, file }) => checkRequiredVersion(text, release, file) === 'satisfied') &&
        outerCalls.every((call) => !call.tree || admits(call.tree, release))
      )
    },
  )
}

/** Whether the release has all the syntax and functions that the tree uses. */
export function isUnderstood(tree: OutlineTree, release: Release): boolean {
  return cached(
    cached(acceptances, tree, () => new Map()),
    release,
    () => {
      const { features, outerCalls } = factsOf(tree)
      return (
        features.every(({ feature }) => featureStatus(feature, release) !== 'error') &&
        outerCalls.every((call) => !call.tree || isUnderstood(call.tree, release))
      )
    },
  )
}

export function worksOn(tree: OutlineTree, release: Release): boolean {
  return admits(tree, release) && isUnderstood(tree, release)
}

/** Every constraint of a stack that refuses the release. */
export function refusalsIn(view: CodeView, release: Release): Refusal[] {
  const refusals = view.all('constraints').flatMap(({ text, file, evidence, use }): Refusal[] => {
    // A generated constraint is known by the Terragrunt file that holds it, but Terraform finds it in a .tf file.
    const result = checkRequiredVersion(text, release, file.startsWith('/') ? undefined : file)
    return result === 'satisfied'
      ? []
      : [{ text, isInvalid: result === 'invalid', isTerragrunts: false, evidence, use }]
  })
  const { unitConstraint: unit, repo } = view.code
  if (!unit || satisfies(release.version, unit.text)) return refusals
  return [
    ...refusals,
    {
      text: unit.text,
      isInvalid: !parseConstraint(unit.text),
      isTerragrunts: true,
      evidence: inRepo(repo, unit),
      use: null,
    },
  ]
}

/** "`vpc` at `v1.2.0`" */
export function describeUse({ link: { repo, url, subdir, tag, ref } }: ModuleUse): string {
  const name = [(repo ?? url).split('/').slice(-2).join('/'), subdir].filter(Boolean).join('//')
  return `\`${name}\` at \`${tag ?? ref ?? 'HEAD'}\``
}

/** Equal for the uses of one module at one ref, which one finding can speak of together. */
export function refKey({ link: { repo, url, subdir, ref } }: Pick<ModuleUse, 'link'>): string {
  return [repo ?? url, subdir, ref].join('\n')
}
