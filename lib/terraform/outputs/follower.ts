import { attributeOf, type Block, type Body, type Expression, type ExpressionOf } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { Budget, LimitError, withNames } from '@/lib/hcl/scope'
import { booleanOf, HclObject, HclSet, itemsOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import { childrenOf, walkExpression } from '@/lib/hcl/walk'
import type { Position } from '../module/files'
import { ANY_OUTPUT } from '../module/outline'
import {
  type Carrier,
  collectionOf,
  entriesOf,
  limitedTo,
  needDespiteFallbacks,
  type OutputCollector,
  outputsIn,
} from './carriers'
import { followCall } from './functions'
import { atLine, type Following, keyOf, type Site, type Taken, withCarriers, within } from './site'
import { type Need, weakerOf } from './use'

/** Past this many, the elements of a collection or the instances of a block are followed as one that is not known. */
export const MAX_ELEMENTS = 200

const SPLAT_ITEM = '*'
const NOT_KNOWN = new Unknown('the collection is not known')
const DATA_SOURCE_ARGUMENTS = new Set(['backend', 'config', 'defaults', 'environment', 'id', 'workspace'])

interface Element {
  key: Value
  value: Value
  carriers: Carrier[]
  need: Need
}

/**
 * Follows objects of outputs through expressions, and records each output that is taken from them. It evaluates only
 * the conditions, keys and collections that stand around such an object.
 */
export class OutputFollower implements Following {
  private readonly budget = new Budget()
  private readonly log: Taken[] = []

  /** Code that is too large or too deep to follow may use any output. */
  static run(collectors: readonly OutputCollector[], place: Position, work: (follower: OutputFollower) => void): void {
    try {
      work(new OutputFollower())
    } catch (error) {
      if (!(error instanceof LimitError || error instanceof RangeError)) throw error
      for (const collector of collectors) collector.addUnknownSet(place)
    }
  }

  follow(expression: Expression | null | undefined, site: Site): Carrier[] {
    if (!expression || expression.kind === 'literal') return []
    const carriers = this.compute(expression, site)
    this.budget.spend(1 + carriers.length)
    return carriers
  }

  passOn(carriers: Carrier[], { place }: Site): void {
    for (const { collector } of outputsIn(carriers)) {
      collector.addUnknownSet(place)
      this.log.push({ collector, name: ANY_OUTPUT, need: 'optional' })
    }
  }

  member(carriers: Carrier[], key: string | null, site: Site): Carrier[] {
    return carriers.flatMap((carrier): Carrier[] => {
      if (carrier.kind === 'namespace') return key === null ? [] : carrier.member(key)
      if (carrier.kind === 'collection') {
        const candidates = key === null ? entriesOf(carrier).flatMap(([, members]) => members) : carrier.others
        return [...((key !== null && carrier.members.get(key)) || []), ...limitedTo('conditional', candidates)]
      }
      if (key === null) {
        this.passOn([carrier], site)
        return []
      }
      // Terraform 0.11 had no `outputs` step.
      if (carrier.kind === 'data-source' && key === 'outputs') return [{ ...carrier, kind: 'outputs' }]
      if (carrier.kind === 'outputs' || !DATA_SOURCE_ARGUMENTS.has(key))
        this.take(carrier.collector, key, needDespiteFallbacks(carrier, key), site)
      return []
    })
  }

  /** One element of what a loop goes through. A loop over the outputs themselves uses whichever there are. */
  element(carriers: Carrier[], key: string | null, site: Site): Carrier[] {
    return carriers.flatMap((carrier) => this.member([carrier], carrier.kind === 'collection' ? key : null, site))
  }

  takenBy(work: () => void): Taken[] {
    const start = this.log.length
    work()
    return this.log.slice(start)
  }

  reaches(expression: Expression, { names }: Site): boolean {
    let isFound = false
    walkExpression(expression, (part) => {
      isFound ||= part.kind === 'call' && part.name === 'read_terragrunt_config'
      const isStep = part.kind === 'attribute' || part.kind === 'index'
      const root = isStep ? part.target : part
      for (const carrier of (!isFound && root.kind === 'variable' && names.get(root.name)) || []) {
        if (carrier.kind !== 'namespace') isFound = true
        else if (part.kind === 'attribute') isFound = carrier.member(part.name).length > 0
        else isFound = isStep
      }
    })
    return isFound
  }

  /** For a block whose arguments go where they cannot be followed, as a resource's do. */
  passOnBody(body: Body, site: Site, skipped: readonly string[] = []): void {
    for (const { name, value, line } of body.attributes) {
      if (skipped.includes(name)) continue
      const here = atLine(site, line)
      this.passOn(this.follow(value, here), here)
    }
    for (const block of body.blocks) {
      const sites = block.type === 'dynamic' ? this.iterate(block, atLine(site, block.line)) : [site]
      for (const inner of sites) this.passOnBody(block.body, inner, ['for_each', 'iterator', 'ignore_changes'])
    }
  }

  private take(collector: OutputCollector, name: string, allowed: Need, site: Site): void {
    const own = (taken: readonly Taken[] = []): string[] =>
      taken.flatMap((each) => (each.collector === collector ? each.name : []))
    const isTested = own(site.tested).some((tested) => tested === name || tested === ANY_OUTPUT)
    const need = isTested ? 'optional' : weakerOf(allowed, site.need)
    const alternatives = own(site.tried)
    const { file, line } = site.place
    collector.add({ name, need, file, line, ...(alternatives.length > 0 && { alternatives }) })
    this.log.push({ collector, name, need })
  }

  private compute(expression: Expression, site: Site): Carrier[] {
    switch (expression.kind) {
      case 'variable':
        return site.names.get(expression.name) ?? []
      case 'splat-item':
        return site.names.get(SPLAT_ITEM) ?? []
      case 'wrapped':
        return this.follow(expression.inner, site)
      case 'attribute':
        return this.member(this.follow(expression.target, site), expression.name, site)
      case 'index': {
        const target = this.follow(expression.target, site)
        this.passOn(this.follow(expression.key, site), site)
        return target.length > 0 ? this.member(target, keyOf(expression.key, site), site) : []
      }
      case 'splat':
        return this.follow(expression.target, site).flatMap((target) => {
          const entries = target.kind === 'collection' ? entriesOf(target) : [['0', [target]] as [string, Carrier[]]]
          const each = (items: Carrier[]): Carrier[] =>
            this.follow(expression.each, withCarriers(site, SPLAT_ITEM, items))
          return collectionOf(entries.map(([key, items]) => [key, each(items)]))
        })
      case 'tuple':
        return collectionOf(expression.items.map((item, index) => [String(index), this.follow(item, site)]))
      case 'object':
        return collectionOf(
          expression.items.map(({ key, value, line }) => {
            const here = atLine(site, line)
            this.passOn(this.follow(key, here), here)
            const carriers = this.follow(value, here)
            return [carriers.length > 0 ? keyOf(key, site) : null, carriers]
          }),
        )
      case 'call':
        return followCall(this, expression, site)
      case 'conditional':
        return this.reaches(expression, site) ? this.conditional(expression, site) : []
      case 'for':
      case 'template-for':
        return this.reaches(expression, site) ? this.loop(expression, site) : []
      default: {
        // A comparison with null looks at no output.
        const operands = childrenOf(expression)
        const isNullTest = operands.some((operand) => operand?.kind === 'literal' && operand.value === null)
        for (const operand of operands) {
          const carriers = this.follow(operand, site)
          if (!isNullTest) this.passOn(carriers, site)
        }
        return []
      }
    }
  }

  /** Terraform drops the errors of the branch that is not taken. */
  private conditional({ condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>, site: Site): Carrier[] {
    const { holds, inner } = this.decide(condition, site)
    if (holds !== null) return this.follow(holds ? whenTrue : whenFalse, inner)
    return limitedTo('conditional', [...this.follow(whenTrue, inner), ...this.follow(whenFalse, inner)])
  }

  private decide(condition: Expression, site: Site): { holds: boolean | null; inner: Site } {
    const taken = this.takenBy(() => this.follow(condition, site))
    const tested = [...(site.tested ?? []), ...taken.filter(({ need }) => need === 'optional')]
    const holds = booleanOf(evaluate(condition, site.scope))
    return { holds, inner: { ...within(site, holds === null ? 'conditional' : 'needed'), tested } }
  }

  private loop(expression: ExpressionOf<'for' | 'template-for'>, site: Site): Carrier[] {
    const { keyName, valueName, collection } = expression.clause
    const entries: [string | null, Carrier[]][] = []
    let isOrderKnown = true
    for (const { key, value, carriers, need } of this.elementsOf(collection, site)) {
      const values = new Map([[valueName, value]]).set(keyName ?? valueName, keyName ? key : value)
      const named = withCarriers(withCarriers(within(site, need), keyName ?? valueName, []), valueName, carriers)
      const round = { ...named, scope: withNames(site.scope, values) }
      if (expression.kind === 'template-for') {
        this.follow(expression.body, round)
        continue
      }
      const { holds, inner } = expression.filter ? this.decide(expression.filter, round) : { holds: true, inner: round }
      if (holds === false) continue
      isOrderKnown &&= holds === true && need === 'needed'
      this.follow(expression.key, inner)
      const result = limitedTo(holds ? need : 'conditional', this.follow(expression.value, inner))
      if (!expression.key) entries.push([isOrderKnown ? String(entries.length) : null, result])
      else if (expression.grouped) entries.push([null, collectionOf([[null, result]])])
      else if (result.length > 0) entries.push([keyOf(expression.key, inner), result])
    }
    return collectionOf(entries)
  }

  private iterate({ labels: [label = ''], body }: Block, site: Site): Site[] {
    const collection = attributeOf(body, 'for_each')?.value
    const iterator = attributeOf(body, 'iterator')?.value
    const name = iterator?.kind === 'variable' ? iterator.name : label
    if (!collection || !this.reachesBody(body, site)) return []
    return this.elementsOf(collection, site).map(({ key, value, carriers, need }) => ({
      ...withCarriers(within(site, need), name, collectionOf([['value', carriers]])),
      scope: withNames(site.scope, new Map([[name, HclObject.of({ key, value })]])),
    }))
  }

  reachesBody({ attributes, blocks }: Body, site: Site): boolean {
    return (
      attributes.some(({ name, value }) => name !== 'depends_on' && this.reaches(value, site)) ||
      blocks.some(({ body }) => this.reachesBody(body, site))
    )
  }

  private elementsOf(collection: Expression, site: Site): Element[] {
    const carriers = this.follow(collection, site)
    const whole = evaluate(collection, site.scope)
    const pairs: [Value, Value][] | undefined =
      whole instanceof HclObject
        ? whole.pairs()
        : itemsOf(whole)?.map((item, index) => [whole instanceof HclSet ? item : index, item])
    const isComplete = pairs && pairs.length <= MAX_ELEMENTS && !(whole instanceof HclObject && whole.missing)
    const elementAt = (key: Value, value: Value, need: Need): Element => ({
      key,
      value,
      need,
      carriers: this.element(carriers, textOf(key), site),
    })
    return [
      ...(pairs ?? []).slice(0, MAX_ELEMENTS).map(([key, value]) => elementAt(key, value, 'needed')),
      ...(isComplete ? [] : [elementAt(NOT_KNOWN, NOT_KNOWN, 'conditional')]),
    ]
  }
}
