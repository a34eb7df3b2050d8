import { groupBy } from '@/lib/common/collections'
import { type Address, formatAddress } from '@/lib/terraform/address'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import type { Release } from '@/lib/terraform/version'
import type { Declarations } from './declarations'
import type { WorkingState } from './state'
import { canMatch, type Pattern, type Statement, statementOf } from './statements'

/** The moves to and from `[0]` that need no block. They are decided on the state before any move. */
export function impliedStatements(
  state: WorkingState,
  declarations: Declarations,
  explicit: Statement[],
  using: Release,
): Statement[] {
  const implied = new Map<string, Statement>()
  let endpointsByName: Map<string | undefined, Pattern[]> | undefined

  function consider(
    parent: Address,
    name: string,
    hasKey: (key: 0 | null) => boolean,
    isNamedByBlock: (address: Address) => boolean,
  ): void {
    const bare = [...parent, { name, key: null }]
    const block = declarations.blockAt(bare)
    if (!block || block.repeat === 'for_each') return
    const [fromKey, toKey] = block.repeat === 'count' ? ([null, 0] as const) : ([0, null] as const)
    const from = [...parent, { name, key: fromKey }]
    if (!hasKey(fromKey) || isNamedByBlock(from)) return
    implied.set(formatAddress(from), statementOf([], from, [...parent, { name, key: toKey }], null))
  }

  /** Any block that names the resource switches the move off, even one that was applied long ago. */
  function namesResource(address: Address): boolean {
    endpointsByName ??= groupBy(
      explicit.flatMap(({ from, to }) => [from, to]),
      (pattern) => pattern.at(-1)?.name,
    )
    const endpoints = endpointsByName.get(address.at(-1)?.name) ?? []
    return endpoints.some(
      (pattern) => pattern.length === address.length && canMatch(pattern, address, address.length - 1),
    )
  }

  function selectsModule(address: Address): boolean {
    return explicit.some(({ from, to, movesModule }) =>
      [from, to].some(
        (pattern) =>
          pattern.length - Number(!movesModule) === address.length && canMatch(pattern, address, address.length),
      ),
    )
  }

  for (const { address, resources } of state.modules.values()) {
    if (address.length > 0 && holds('earlyMoves', using)) continue
    for (const [name, instances] of resources) consider(address, name, (key) => instances.has(key), namesResource)
    if (!holds('impliesModuleMoves', using)) continue
    address.forEach((step, depth) =>
      consider(address.slice(0, depth), step.name, (key) => step.key === key, selectsModule),
    )
  }
  return [...implied.values()]
}
