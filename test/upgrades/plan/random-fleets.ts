import { groupBy } from '@/lib/common/collections'
import { defaultPolicy, type Policy } from '@/lib/config/policy'
import type { Edge, Fleet } from '@/lib/fleet/model'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import type { Assessment } from '@/lib/upgrades/target'
import type { Random } from '@/scripts/bench/fleet/random'
import { CHECK, EPHEMERAL, scanStacks, VALIDATION } from '../../support/readiness'
import { canRead, type Feature, type ModelStack, rank, readsIn, recordedBy } from './oracle'

/** Fleets cluster in one era, as real ones do. Otherwise few of their reads would work today. */
const ERAS = [
  ['0.11.13', '0.11.14', '0.12.17', '0.12.17', '0.12.17', '0.12.29', '0.12.31', '0.13.0', '0.13.5'],
  ['0.12.17', '0.12.17', '0.13.5', '0.13.7', '1.3.9', '1.5.6'],
  ['1.2.9', '1.3.9', '1.3.9', '1.4.6', '1.5.6', '1.5.6', '1.5.7', '1.6.6', '1.9.8'],
  ['0.12.17', '0.12.31', '0.13.5', '0.14.11', '1.3.9', '1.5.6', '1.7.5', '1.9.8', '1.10.3'],
]
const FIRST_WITH = { var: 1300, check: 10500, ephemeral: 11000 }
const CODE = { var: VALIDATION, check: CHECK, ephemeral: EPHEMERAL }

export interface RandomFleet {
  stacks: ModelStack[]
  assess(target: string, plan?: Partial<Policy['plan']>): Assessment
}

interface Shape {
  count: number
  size: [fewest: number, most: number]
  /** Whether reads that fail today are kept. */
  mayBeBroken?: boolean
  /** Whether some stacks of one version get it from one line in CI. */
  sharesPins?: boolean
  environments?: string[]
}

function randomStacks(random: Random, folder: string, shape: Shape): ModelStack[] {
  const { size, mayBeBroken, environments = ['dev', 'prod'] } = shape
  const era = random.pick(ERAS)
  const stacks = Array.from({ length: random.between(...size) }, (_, index): ModelStack => {
    const version = random.pick(era)
    const features = (['var', 'check', 'ephemeral'] as Feature[]).filter(
      (feature) => rank(version) >= FIRST_WITH[feature] && random.chance(feature === 'var' ? 0.7 : 0.3),
    )
    const name = `${folder}/${random.pick(environments)}/s${index}`
    // Made-up format 3 states hold no resources.
    return { name, version, features, hasResource: rank(version) >= 1200 && random.chance(0.6), reads: [], fetches: [] }
  })
  const density = random.pick([1.5, 2, 3]) / stacks.length
  const sharesBinary = random.chance(0.2)
  for (const reader of stacks) {
    for (const producer of stacks.filter(() => random.chance(density))) {
      // 0.11.14 fetches outputs that its 0.12 stop could not, and then no plan exists.
      const isOutput = sharesBinary && reader !== producer && rank(reader.version) >= 1200 && random.chance(0.5)
      const isKept =
        canRead(reader.version, producer.version, producer.features, isOutput) || (mayBeBroken && random.chance(0.15))
      if (isKept) reader[isOutput ? 'fetches' : 'reads'].push(producer.name)
    }
  }
  return stacks
}

/** Many fleets, written as the folders of one repo and scanned once. */
export async function randomFleets(random: Random, shape: Shape): Promise<RandomFleet[]> {
  const models = Array.from({ length: shape.count }, (_, index) => randomStacks(random, `f${index}`, shape))
  const specs = models.flat().map(({ name, version, features, hasResource, reads }) => {
    const code = features.map((feature) => CODE[feature]).join('')
    return [name, { version, code, holds: recordedBy(version, features), hasResource, reads }]
  })
  const { fleet } = await scanStacks(Object.fromEntries(specs))
  const ids = new Map(fleet.stacks.map(({ name, id }) => [name, id]))
  const byFolder = groupBy(fleet.stacks, ({ name }) => name.split('/')[0])
  const byConsumer = groupBy(fleet.edges, ({ consumer }) => consumer)
  return models.map((model, index) => {
    const stacks = byFolder.get(`f${index}`)!.map((stack) => {
      if (!shape.sharesPins || random.chance(0.3)) return stack
      const pin = { ...stack.code.pin, kind: 'ci', file: `ci-${stack.code.pin.version}.yml`, lines: undefined }
      return { ...stack, code: { ...stack.code, pin } }
    })
    const dependencies = readsIn(model)
      .filter(({ isOutput }) => isOutput)
      .map(({ reader, producer }): Edge => ({
        consumer: ids.get(reader.name)!,
        producer: ids.get(producer.name)!,
        kind: 'dependency',
        seenIn: ['code'],
        blocks: [],
        declaredAt: null,
        fetchesOutputs: true,
        outputs: [],
      }))
    const part: Fleet = {
      ...fleet,
      stacks,
      edges: [...stacks.flatMap(({ id }) => byConsumer.get(id) ?? []), ...dependencies],
    }
    const policy = { ...defaultPolicy(), one_binary_repos: ['live'] }
    return {
      stacks: model,
      assess: (target, plan) =>
        assess(part, parseTarget(target), { ...policy, plan: { ...policy.plan, ...plan } }, new Date()),
    }
  })
}
