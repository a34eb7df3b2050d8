import type { Release } from '../version'
import { between, isWithin, since, type Sourced, type Span } from './span'

export interface Boundary extends Sourced {
  what: string
  span: Span
}

const STATE_V4 = 'states/statefile/version4.go'

/** All that decides, beside the tool and its syntax, what `moved` and `removed` blocks do. */
export const MOVE_BOUNDARIES = {
  misordersMoves: {
    what: 'Can run a moved block before all that it waits for',
    span: between('1.1.0', '1.2.6'),
    evidence: 'read',
    source: 'refactoring/move_execute.go; pull request 31499',
  },
  earlyMoves: {
    what: 'Module moves leave nested modules behind, and child modules get no implied moves',
    span: between('1.1.0', '1.1.3'),
    evidence: 'read',
    source: 'CHANGELOG.md at v1.1.3',
  },
  refusesImpliedMovesInPackages: {
    what: 'Fails on an implied move inside a git or registry module',
    span: between('1.1.3', '1.1.4'),
    evidence: 'read',
    source: 'pull request 30333',
  },
  refusesCrossPackageMoves: {
    what: 'Refuses a moved block that reaches into another package',
    span: between('1.1.0', '1.3.0'),
    evidence: 'read',
    source: 'refactoring/move_validate.go at v1.2.9',
  },
  movesAcrossTypes: {
    what: 'Moves between resource types that the provider supports',
    span: since('1.8.0', '1.10.0'),
    evidence: 'ran',
    source: 'CHANGELOG.md at v1.8.5',
  },
  crashesOnMoveToUndeclaredModule: {
    what: 'Crashes when a move ends in a module that is no longer declared',
    span: between('1.8.0', '1.8.1'),
    evidence: 'read',
    source: 'CHANGELOG.md at v1.8.1',
  },
  movesNullResourceToData: {
    what: 'Moves null_resource to terraform_data',
    span: since('1.9.0', '1.10.0'),
    evidence: 'ran',
    source: 'CHANGELOG.md at v1.9.8',
  },
  impliesModuleMoves: {
    what: 'Moves a module to and from [0] without a block',
    span: since(null, '1.11.0'),
    evidence: 'ran',
    source: 'opentofu: refactoring/move_statement.go',
  },
  forgetsOnBareRemoved: {
    what: 'A removed block with no lifecycle forgets rather than destroys',
    span: since(null, '1.7.0'),
    evidence: 'ran',
    source: 'opentofu: configs/removed.go',
  },
  honoursLifecycleDestroy: {
    what: 'lifecycle { destroy = false } on a resource forgets it',
    span: since('1.16.0', '1.12.0'),
    evidence: 'read',
    source: 'CHANGELOG.md of both',
  },
} as const satisfies Record<string, Boundary>

/** Every behaviour that depends on the version, apart from syntax and backends, which `features.ts` gathers. */
export const BOUNDARIES = {
  failsOnFormat4: {
    what: 'Cannot read state format 4',
    span: between('0.0.0', '0.11.14'),
    evidence: 'read',
    source: 'terraform/state.go; CHANGELOG.md at v0.11.14',
  },
  failsOnNewerWriter: {
    what: 'Cannot read state written by a newer version',
    span: {
      terraform: [
        ['0.12.0', '0.12.30'],
        ['0.13.0', '0.13.6'],
      ],
    },
    evidence: 'read',
    source: 'states/statefile/read.go; CHANGELOG.md at v0.12.30 and v0.13.6',
  },
  failsOnCheck: {
    what: 'Cannot read the results of check blocks',
    span: {
      terraform: [
        ['1.3.0', '1.3.10'],
        ['1.4.0', '1.4.7'],
      ],
    },
    evidence: 'ran',
    source: STATE_V4,
  },
  failsOnValidation: {
    what: 'Cannot read the results of variable validations',
    span: {
      terraform: [
        ['1.3.0', '1.3.10'],
        ['1.4.0', '1.4.7'],
        ['1.5.0', '1.5.7'],
      ],
    },
    evidence: 'ran',
    source: STATE_V4,
  },
  failsOnEphemeral: {
    what: 'Cannot read the results of conditions on ephemeral resources',
    span: { terraform: [['1.3.0', '1.10.0']], opentofu: [['1.6.0', '1.11.0']] },
    evidence: 'ran',
    source: 'addrs/parse_target.go',
  },
  convertsFormat3: {
    what: 'Converts a 0.11 state on reading, and fails on a name that is not an identifier',
    span: since('0.12.0'),
    evidence: 'ran',
    source: 'states/statefile/version3_upgrade.go',
  },
  decrypts: {
    what: 'Can read encrypted state, given the key',
    span: since(null, '1.7.0'),
    evidence: 'read',
    source: 'opentofu: configs/parser_config.go',
  },
  writesFormat3: {
    what: 'Writes state format 3',
    span: between('0.0.0', '0.12.0'),
    evidence: 'ran',
    source: 'terraform/state.go',
  },
  writesFormat4: { what: 'Writes state format 4', span: since('0.12.0'), evidence: 'ran', source: STATE_V4 },
  writesCheck: { what: 'Records check blocks in state', span: since('1.5.0'), evidence: 'ran', source: STATE_V4 },
  writesValidation: {
    what: 'Records variable validations in state',
    span: { terraform: [['1.6.0', '1.6.2'], ['1.7.0']], opentofu: [['1.6.0']] },
    evidence: 'ran',
    source: `${STATE_V4}; the 1.6 patches were only read`,
  },
  writesEphemeral: {
    what: 'Records conditions on ephemeral resources in state',
    span: since('1.10.0', '1.11.0'),
    evidence: 'ran',
    source: 'configs/parser_config.go',
  },
  refusesNewerState: {
    what: 'Refuses its own state after any newer version wrote it',
    span: between('0.0.0', '0.14.0'),
    evidence: 'ran',
    source: 'states/statefile/file.go',
  },
  refusesNewerOutputs: {
    what: 'Refuses `output` after any newer version wrote the state',
    span: between('0.12.0', '0.14.0'),
    evidence: 'ran',
    source: 'states/statefile/file.go',
  },
  refusesLegacyProviders: {
    what: 'Refuses provider addresses from before 0.13',
    span: since('0.14.0'),
    evidence: 'ran',
    source: 'command/init.go',
  },
  failsOnLegacyOrphans: {
    what: 'Cannot destroy an object that only the state holds while its provider address is from before 0.13',
    span: between('0.13.0', '0.14.0'),
    evidence: 'ran',
    source: 'website/upgrade-guides/0-13.html.markdown at v0.13.7',
  },
  loadsProviderForEach: {
    what: 'Loads resources whose provider has for_each; other releases drop them silently',
    span: since(null, '1.9.0'),
    evidence: 'ran',
    source: 'opentofu: configs/provider.go',
  },
  refusesPrereleaseConstraint: {
    what: 'Rejects a pre-release in required_version',
    span: since('1.2.5'),
    evidence: 'ran',
    source: 'terraform/version_required.go',
  },
  ignoresTerraformConstraint: {
    what: 'Ignores required_version in .tf files',
    span: since(null, '1.12.0'),
    evidence: 'read',
    source: 'opentofu: configs/diagnostics.go',
  },
  parsesTestFiles: {
    what: '`init` parses the test files of the root module',
    span: since('1.6.0'),
    evidence: 'ran',
    source: 'configs/parser_config_dir.go',
  },
  honoursLockFile: {
    what: 'Honours .terraform.lock.hcl',
    span: since('0.14.0'),
    evidence: 'read',
    source: 'CHANGELOG.md at v0.14.11',
  },
  ...MOVE_BOUNDARIES,
} as const satisfies Record<string, Boundary>

export function holds(boundary: keyof typeof BOUNDARIES, release: Release): boolean {
  return isWithin(BOUNDARIES[boundary].span, release)
}

/** Series to pass through. The first two are required when they apply; the others are upstream's advice. */
export const STOPS = { convertSyntax: '0.12', rewriteProviders: '0.13', advised: ['0.12', '0.13', '0.14'] } as const
