// A second, much simpler account of who can read what. It imports nothing from lib, so that it can check the planner.

export type Feature = 'check' | 'var' | 'ephemeral'

export interface ModelStack {
  name: string
  version: string
  features: Feature[]
  /** It has a resource, and so a provider address. */
  hasResource: boolean
  reads: string[]
  /** Producers whose outputs its own binary fetches. */
  fetches: string[]
}

/** The release of each stack, by name. Its state is the one that this release writes. */
export type Standing = Record<string, string>

interface ModelRead {
  reader: ModelStack
  producer: ModelStack
  isOutput: boolean
}

type Groups = Record<string, string | null>

const ranks = new Map<string, number>()

/** `1.5.7` is 10507. OpenTofu is counted as the Terraform that it reads and writes like. */
export function rank(release: string): number {
  if (!ranks.has(release)) {
    const [major, minor, patch] = release.replace('tofu-', '').split('.').map(Number)
    const asTerraform = minor >= 11 ? 11050 : 10950
    ranks.set(release, release.startsWith('tofu-') ? asTerraform : major * 10000 + minor * 100 + patch)
  }
  return ranks.get(release)!
}

export function recordedBy(writer: string, features: Feature[]): Feature[] {
  const w = rank(writer)
  const isRecorded = { check: w >= 10500, var: w === 10600 || w === 10601 || w >= 10700, ephemeral: w >= 11000 }
  return features.filter((feature) => isRecorded[feature])
}

export function canRead(reader: string, writer: string, features: Feature[], isOutput = false): boolean {
  const [r, w, recorded] = [rank(reader), rank(writer), recordedBy(writer, features)]
  const within = (from: number, to: number) => r >= from && r <= to
  if (r <= 1113 && w >= 1200) return false
  if (w > r && (isOutput ? within(1200, 1399) : within(1200, 1229) || within(1300, 1305))) return false
  if (recorded.includes('ephemeral') && within(10300, 10999)) return false
  if (recorded.includes('var') && within(10500, 10506)) return false
  const hasNewKind = recorded.includes('var') || recorded.includes('check')
  return !(hasNewKind && (within(10300, 10309) || within(10400, 10406)))
}

/** Whether a stack can go from one release straight to another. */
export function canStep({ hasResource }: ModelStack, from: string, to: string): boolean {
  if (rank(from) < 1200 && rank(to) >= 1300) return false
  if (hasResource && rank(from) < 1300 && rank(to) >= 1400) return false
  return to.startsWith('tofu-') || rank(to) > rank(from)
}

export function hasReachedTarget(release: string, target: string): boolean {
  return release.startsWith('tofu-') === target.startsWith('tofu-') && rank(release) >= rank(target)
}

export function readsIn(stacks: ModelStack[]): ModelRead[] {
  const named = (name: string) => stacks.find((stack) => stack.name === name)!
  return stacks.flatMap((reader) => [
    ...reader.reads.map((name) => ({ reader, producer: named(name), isOutput: false })),
    ...reader.fetches.map((name) => ({ reader, producer: named(name), isOutput: true })),
  ])
}

export function brokenIn(stacks: ModelStack[], standing: Standing): string[] {
  return readsIn(stacks)
    .filter(({ reader, producer, isOutput }) => {
      return !canRead(standing[reader.name], standing[producer.name], producer.features, isOutput)
    })
    .map(({ reader, producer }) => `${reader.name} reads ${producer.name}`)
}

/**
 * Whether a read that works before a wave fails after some subset of it. A read has two ends, so trying each end
 * moved and unmoved tries every subset. The members of a group switch their binaries together.
 */
function breaks({ reader, producer, isOutput }: ModelRead, before: Standing, after: Standing, groups: Groups): boolean {
  const [r, p] = [reader.name, producer.name]
  const works = (readers: Standing, writers: Standing) => canRead(readers[r], writers[p], producer.features, isOutput)
  const switchTogether = r === p || (groups[r] && groups[r] === groups[p])
  const survives = works(after, after) && works(after, before) && (switchTogether || works(before, after))
  return !survives && works(before, before)
}

export function brokenBySomeSubset(
  stacks: ModelStack[],
  before: Standing,
  after: Standing,
  groups: Groups = {},
): string[] {
  return readsIn(stacks)
    .filter((read) => breaks(read, before, after, groups))
    .map(({ reader, producer }) => `${reader.name} reads ${producer.name}`)
}

/** Tries every wave after every wave, with no groups: the fewest waves, and the fewest applies within those. */
export function bestByBruteForce(stacks: ModelStack[], target: string, releases: string[]) {
  const reads = readsIn(stacks)
  const ways = [...releases.filter((to) => rank(to) < rank(target)), target]
  const safeWavesFrom = (before: Standing) =>
    stacks.reduce<Standing[]>(
      (partial, stack) => {
        const at = before[stack.name]
        const isSafe = (after: Standing) =>
          reads.every(
            (read) => !(after[read.reader.name] && after[read.producer.name] && breaks(read, before, after, {})),
          )
        const options = [at, ...ways.filter((to) => canStep(stack, at, to))]
        return partial.flatMap((rest) => options.map((to) => ({ ...rest, [stack.name]: to })).filter(isSafe))
      },
      [{}],
    )

  const fewestApplies = new Map<string, number>()
  let improved = [{ standing: Object.fromEntries(stacks.map(({ name, version }) => [name, version])), applies: 0 }]
  for (let waves = 0; improved.length > 0; waves++) {
    const arrived = improved.find(({ standing }) => Object.values(standing).every((at) => hasReachedTarget(at, target)))
    if (arrived) return { waves, applies: arrived.applies }
    const next = new Map<string, (typeof improved)[number]>()
    for (const { standing, applies } of improved) {
      for (const after of safeWavesFrom(standing)) {
        const cost = applies + stacks.filter(({ name }) => after[name] !== standing[name]).length
        const key = Object.values(after).join()
        if (cost >= (fewestApplies.get(key) ?? Infinity)) continue
        fewestApplies.set(key, cost)
        next.set(key, { standing: after, applies: cost })
      }
    }
    improved = [...next.values()]
  }
  return null
}
