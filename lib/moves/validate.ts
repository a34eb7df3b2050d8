import { cached } from '@/lib/common/collections'
import { type Address, formatAddress, isModuleStep, type Step } from '@/lib/terraform/address'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { currentId, type FeatureId, featureOf, featureStatus } from '@/lib/terraform/compatibility/features'
import type { MovedBlock, RemovedBlock } from '@/lib/terraform/module/outline'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { type Declarations, modulesIn } from './declarations'
import { bind, describePlace, type Pattern, type Statement } from './statements'
import type { MoveError } from './types'

export const REFACTORING_FEATURES = new Set<FeatureId>(['syntax:moved', 'syntax:removed', 'syntax:removed.lifecycle'])

export function typeOf(step: Pick<Step, 'name'> | undefined): string {
  return step?.name.slice(0, step.name.lastIndexOf('.')) ?? ''
}

/** What is wrong with the blocks as written, whatever the state. */
export function blockErrors(declarations: Declarations, using: Release): MoveError[] {
  return modulesIn(declarations.root).flatMap(({ path, tree: { outline } }) => {
    const unsupported = outline.features.filter(
      ({ feature }) => REFACTORING_FEATURES.has(currentId(feature)) && featureStatus(feature, using) === 'error',
    )
    if (unsupported.length > 0) {
      return unsupported.map((use) => ({
        summary: 'Unsupported block type',
        detail: `${describePlace(path, use)}: ${formatRelease(using)} does not know ${featureOf(use.feature).what}`,
      }))
    }
    // A block that a syntax error cut short has no fault of its own. The objects below it come out as unknown.
    if (outline.errors.length > 0) return []
    const located = (summaries: string[], block: MovedBlock | RemovedBlock): MoveError[] =>
      summaries.map((summary) => ({ summary, detail: describePlace(path, block) }))
    return [
      ...outline.moved.flatMap((block) => located(movedFaults(block, using), block)),
      ...outline.removed.flatMap((block) => located(removedFaults(block, path, declarations, using), block)),
    ]
  })
}

function movedFaults({ from, to }: MovedBlock, using: Release): string[] {
  if (!from || !to)
    return using.tool === 'opentofu' ? ['Invalid expression', 'Invalid "moved" address'] : ['Invalid expression']
  const [source, target] = [from.at(-1), to.at(-1)]
  if (isModuleStep(source) !== isModuleStep(target)) return ['Invalid "moved" addresses']
  if (typeOf(source) === typeOf(target)) return []
  if (source?.name.startsWith('data.') !== target?.name.startsWith('data.')) return ['Resource mode mismatch']
  return holds('movesAcrossTypes', using) ? [] : ['Resource type mismatch']
}

function removedFaults({ from }: RemovedBlock, path: string[], declarations: Declarations, using: Release): string[] {
  if (!from) return ['Invalid expression']
  const kind = isModuleStep(from.at(-1)) ? 'Module' : 'Resource'
  if (from.some(({ key }) => key !== null)) return [`${kind} instance keys not allowed`]
  if (from.at(-1)?.name.startsWith('data.')) return ['Data source address not allowed']
  if (!declarations.blockAt([...path.map((name) => ({ name, key: null })), ...from])) return []
  return [`Removed ${kind.toLowerCase()} ${using.tool === 'opentofu' ? 'block ' : ''}still exists`]
}

/** Terraform checks a statement once for each instance of its module, so not at all when there is none. */
export function statementErrors(statements: Statement[], declarations: Declarations, using: Release): MoveError[] {
  const errors: MoveError[] = []
  const [destinations, sources] = [new Map<string, string>(), new Map<string, string>()]
  const instancesByModule = new Map<string, Address[]>()
  for (const statement of statements) {
    const { module, whole, label } = statement
    const report = (summary: string): number => errors.push({ summary, detail: label })
    const boundary = statement.implied ? 'refusesImpliedMovesInPackages' : 'refusesCrossPackageMoves'
    const leavesPackage = (end: Pattern): boolean => crossesPackage(end, module.length, declarations)
    if (holds(boundary, using) && [statement.from, statement.to].some(leavesPackage))
      report('Cross-package move statement')

    const textOf = (end: Address): string => formatAddress(end) + (whole ? '[*]' : '')
    for (const instance of cached(instancesByModule, module.join('.'), () => declarations.instancesOf(module))) {
      const source = bind(statement, statement.from, instance)
      const [from, to] = [textOf(source), textOf(bind(statement, statement.to, instance))]
      if (from === to) {
        report('Redundant move statement')
        continue
      }
      if (declarations.existenceOf(source, whole).declared === true) report('Moved object still exists')
      const isAmbiguous = cached(destinations, from, () => to) !== to || cached(sources, to, () => from) !== from
      if (isAmbiguous) report('Ambiguous move statements')
    }
  }
  return errors
}

function crossesPackage(end: Pattern, depth: number, declarations: Declarations): boolean {
  const steps = end.slice(0, -1).map(({ name }) => ({ name, key: null }))
  return steps.some((_, index) => {
    const call = index >= depth ? declarations.blockAt(steps.slice(0, index + 1)) : undefined
    return call !== undefined && 'link' in call && call.link.kind !== 'local'
  })
}

/** Whether a provider moves state between two types, where that is known without the provider. */
export function supportsTypeChange(from: string, to: string, using: Release): boolean | 'unknown' {
  if (to === 'terraform_data') return from === 'null_resource' && holds('movesNullResourceToData', using)
  return to === 'null_resource' ? false : 'unknown'
}
