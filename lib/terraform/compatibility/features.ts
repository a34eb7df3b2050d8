import type { Release } from '../version'
import { between, isWithin, since, type Sourced, type Span } from './span'

export interface Feature extends Sourced {
  what: string
  accepted: Span
  /** Releases that accept it with a warning. */
  warned?: Span
  /** What to write where it is rejected or deprecated. */
  instead?: string
}

function added(what: string, accepted: Span, source: string, evidence: Sourced['evidence'] = 'ran'): Feature {
  return { what, accepted, source, evidence }
}

function removed(what: string, warnedFrom: string, errorFrom: string, instead: string, source: string): Feature {
  const warned = between(warnedFrom, errorFrom)
  return { what, accepted: between('0.0.0', errorFrom), warned, instead, source, evidence: 'ran' }
}

function deprecated(what: string, warned: Span, instead: string, source: string): Feature {
  return { what, accepted: since('0.0.0'), warned, instead, source, evidence: 'ran' }
}

function addedFunction(name: string, terraform: string, opentofu?: string | null, evidence?: 'read'): Feature {
  return added(`${name}()`, since(terraform, opentofu), 'lang/functions.go', evidence)
}

function removedBackend(name: string, warnedFrom: string, errorFrom: string): Feature {
  const instead = 'Migrate the state to a supported backend first, with today’s version.'
  return removed(`the ${name} backend`, warnedFrom, errorFrom, instead, 'backend/init/init.go')
}

const PARSER = 'configs/parser_config.go'
const VALUES = 'configs/named_values.go'
const RESOURCE = 'configs/resource.go'
const EXPERIMENTS = 'experiments/experiment.go'
const S3 = 'backend/remote-state/s3/backend.go'
const RAN_ONLY = 'observed only; the first release that warns was not looked up'

/** Syntax, functions and backends that some release lacks. `module/features.ts` finds their uses. */
export const FEATURES = {
  'legacy-syntax': removed(
    'syntax that only 0.11 parses',
    '0.12.0',
    '0.12.0',
    'Run `terraform 0.12upgrade`.',
    'hcl/hclsyntax',
  ),
  'map-as-block': removed(
    'a map argument written as a block',
    '0.12.0',
    '0.12.0',
    'Add `=` before the brace.',
    'observed only',
  ),
  'interpolation-only': deprecated(
    '"${…}" as a whole value',
    between('0.12.14', '0.15.0'),
    'Drop the quotes and braces.',
    'configs/compat_shim.go',
  ),
  'interpolation-only-elsewhere': deprecated(
    '"${…}" as a whole value outside a resource or provider',
    between('0.13.0', '0.15.0'),
    'Drop the quotes and braces.',
    RAN_ONLY,
  ),
  'quoted-type': removed(
    'a quoted type',
    '0.12.14',
    '0.15.0',
    'Drop the quotes: `string`, `list(string)`, `map(string)`.',
    VALUES,
  ),
  'quoted-reference': deprecated('a quoted reference', since('0.12.14'), 'Drop the quotes.', RAN_ONLY),
  'ignore-changes-star': removed(
    'ignore_changes = ["*"]',
    '0.12.0',
    '0.15.0',
    'Write `ignore_changes = all`.',
    RESOURCE,
  ),
  'destroy-provisioner-reference': removed(
    'a destroy provisioner that refers to other objects',
    '0.12.18',
    '0.13.0',
    'Refer only to `self`, `count.index` and `each.key`.',
    'configs/provisioner.go',
  ),
  'vendor-provisioner': {
    ...removed(
      'a chef, habitat, puppet or salt-masterless provisioner',
      '0.13.4',
      '0.15.0',
      'Use `remote-exec`.',
      'command/internal_plugin_list.go',
    ),
    evidence: 'read',
  },
  'provider-version': deprecated(
    '`version` in a provider block',
    since('0.14.0'),
    'Move it to `required_providers`.',
    'configs/provider.go',
  ),
  'experiment-validation': {
    ...removed(
      'the variable_validation experiment',
      '0.12.20',
      '0.13.0',
      'Delete the `experiments` line.',
      EXPERIMENTS,
    ),
    accepted: between('0.12.20', '0.13.0'),
  },
  'experiment-optional': {
    ...removed(
      'the module_variable_optional_attrs experiment',
      '0.14.0',
      '1.3.0',
      'Delete the `experiments` line.',
      EXPERIMENTS,
    ),
    accepted: between('0.14.0', '1.3.0'),
  },

  'resource-for-each': added('resource for_each', since('0.12.6'), RESOURCE),
  'provider-source': {
    ...added('`source` in required_providers', since('0.12.20'), 'configs/provider_requirements.go'),
    // 0.11 does not look inside the block.
    accepted: { terraform: [['0.0.0', '0.12.0'], ['0.12.20']], opentofu: [['1.6.0']] },
    warned: between('0.12.25', '0.13.0'),
  },
  'configuration-aliases': added('configuration_aliases', since('0.15.0'), 'configs/provider_requirements.go'),
  'variable-validation': added('variable validation', since('0.13.0'), EXPERIMENTS),
  'validation-message': added('a validation message that is not a plain, full sentence', since('1.2.0'), VALUES),
  'validation-reference': added(
    'a validation that refers to other objects',
    since('1.9.0', '1.9.0'),
    'CHANGELOG.md at v1.9.8',
  ),
  'module-repetition': added('count, for_each or depends_on on a module', since('0.13.0'), 'configs/module_call.go'),
  'module-source-expression': added(
    'an expression as a module source',
    since('1.15.0', '1.8.0'),
    'CHANGELOG.md at v1.15.9',
  ),
  'variable-sensitive': added('a sensitive variable', since('0.14.0'), VALUES),
  'variable-nullable': added('`nullable`', since('1.1.0'), VALUES),
  'optional-attribute': added('optional()', since('1.3.0'), EXPERIMENTS),
  'deprecated-value': added('`deprecated`', since('1.15.0', '1.10.0'), VALUES),
  'output-type': added('`type` on an output', since('1.15.0', null), VALUES),
  moved: added('a moved block', since('1.1.0'), PARSER),
  cloud: added('a cloud block', since('1.1.0'), PARSER, 'read'),
  condition: added('a precondition or postcondition', since('1.2.0'), RESOURCE),
  'replace-triggered-by': added('replace_triggered_by', since('1.2.0'), RESOURCE),
  'terraform-data': added('terraform_data', since('1.4.0'), 'builtin/providers/terraform/provider.go'),
  check: added('a check block', since('1.5.0'), PARSER),
  import: added('an import block', since('1.5.0'), PARSER),
  'import-id-expression': added('an expression as an import id', since('1.6.0'), 'configs/import.go'),
  'import-for-each': added('import for_each', since('1.7.0', '1.7.0'), 'configs/import.go'),
  'import-identity': added(
    'import by identity',
    since('1.12.0', null),
    'configs/import.go; OpenTofu was not checked',
    'read',
  ),
  removed: added('a removed block', since('1.7.0', '1.7.0'), PARSER),
  'removed-lifecycle': added('lifecycle in a removed block', since('1.7.0', '1.10.0'), 'configs/removed.go'),
  'removed-without-lifecycle': {
    ...deprecated(
      'a removed block with no lifecycle',
      since(null, '1.10.0'),
      'Say `destroy = true` or `false`: Terraform destroys and OpenTofu forgets.',
      'opentofu: configs/removed.go',
    ),
  },
  'provider-function': added('a provider:: function', since('1.8.0', '1.7.0'), 'CHANGELOG.md at v1.8.5'),
  'builtin-provider-function': added(
    'a provider::terraform:: function',
    since('1.8.0', '1.11.5'),
    'OpenTofu 1.9.1 crashes and 1.11.5 works; releases between were not run',
  ),
  ephemeral: added('`ephemeral`', since('1.10.0', '1.11.0'), PARSER),
  action: added('an action block', since('1.14.0', null), 'CHANGELOG.md at v1.14.9; OpenTofu was not checked', 'read'),
  encryption: added('state encryption', since(null, '1.7.0'), `opentofu: ${PARSER}`),
  'provider-for-each': added('provider for_each', since(null, '1.9.0'), 'opentofu: configs/provider.go'),
  'lifecycle-enabled': added('lifecycle { enabled }', since(null, '1.11.0'), `opentofu: ${RESOURCE}`),

  'function-list': removed('list()', '0.15.0', '0.15.0', 'Write `tolist([…])`.', 'lang/funcs/collection.go'),
  'function-map': removed('map()', '0.15.0', '0.15.0', 'Write `tomap({…})`.', 'lang/funcs/collection.go'),
  'function-defaults': {
    ...added('defaults()', between('0.14.0', '1.3.0'), 'lang/functions.go', 'read'),
    instead: 'Give the defaults in `optional()`.',
  },
  'function-try': addedFunction('try', '0.12.20'),
  'function-can': addedFunction('can', '0.12.20', undefined, 'read'),
  'function-sum': addedFunction('sum', '0.13.0'),
  'function-alltrue': addedFunction('alltrue', '0.14.0'),
  'function-anytrue': addedFunction('anytrue', '0.14.0', undefined, 'read'),
  'function-one': addedFunction('one', '0.15.0'),
  'function-sensitive': addedFunction('sensitive', '0.15.0'),
  'function-nonsensitive': addedFunction('nonsensitive', '0.15.0'),
  'function-startswith': addedFunction('startswith', '1.3.0'),
  'function-endswith': addedFunction('endswith', '1.3.0', undefined, 'read'),
  'function-timecmp': addedFunction('timecmp', '1.3.0', undefined, 'read'),
  'function-strcontains': addedFunction('strcontains', '1.5.0'),
  'function-plantimestamp': addedFunction('plantimestamp', '1.5.0', undefined, 'read'),
  'function-issensitive': addedFunction('issensitive', '1.8.0', '1.7.0'),
  'function-templatestring': addedFunction('templatestring', '1.9.0', '1.7.0'),
  'function-ephemeralasnull': addedFunction('ephemeralasnull', '1.10.0', '1.11.0'),
  'function-convert': addedFunction('convert', '1.15.0', null, 'read'),

  's3-assume_role': added('S3 `assume_role`', since('1.6.0'), S3),
  's3-endpoints': added('S3 `endpoints`', since('1.6.0'), S3),
  's3-use_path_style': added('S3 `use_path_style`', since('1.6.0'), S3),
  's3-use_lockfile': added('S3 `use_lockfile`', since('1.10.0', '1.10.0'), S3),
  's3-lock_table': removed('S3 `lock_table`', '0.12.0', '0.13.0', 'Rename it to `dynamodb_table`.', S3),
  's3-skip_requesting_account_id': {
    ...removed('S3 `skip_requesting_account_id`', '0.12.0', '0.13.0', 'Delete it; it returns in 1.6.1.', S3),
    accepted: { terraform: [['0.0.0', '0.13.0'], ['1.6.1']], opentofu: [['1.6.0']] },
  },
  's3-use_legacy_workflow': {
    ...removed('S3 `use_legacy_workflow`', '1.7.0', '1.8.0', 'Delete it.', S3),
    accepted: { terraform: [['1.6.0', '1.8.0']], opentofu: [['1.6.0', '1.8.0']] },
  },
  's3-role_arn': {
    ...deprecated(
      'S3 top-level `role_arn`',
      since('1.6.0'),
      'Write `assume_role = { role_arn = … }`, which needs 1.6.',
      S3,
    ),
    accepted: { terraform: [['0.0.0', '1.10.0']], opentofu: [['1.6.0']] },
  },
  's3-endpoint': deprecated(
    'S3 `endpoint`',
    since('1.6.0', null),
    'Write `endpoints = { s3 = … }`.',
    'CHANGELOG.md at v1.6.6',
  ),
  's3-force_path_style': deprecated(
    'S3 `force_path_style`',
    since('1.6.0'),
    'Rename it to `use_path_style`.',
    'CHANGELOG.md at v1.6.6',
  ),
  's3-shared_credentials_file': deprecated(
    'S3 `shared_credentials_file`',
    since('1.6.0'),
    'Write `shared_credentials_files = […]`.',
    'CHANGELOG.md at v1.6.6',
  ),
  's3-dynamodb_table': deprecated(
    'S3 `dynamodb_table`',
    since('1.11.0', null),
    'Lock with `use_lockfile = true`.',
    'CHANGELOG.md at v1.11.4',
  ),
  'untidy-s3-key': {
    ...added('`./`, `../` or `//` in the S3 key of its state or of a read', between('0.0.0', '1.6.0'), S3),
    instead: 'Write the key as the bucket has it. From 1.6 on it is taken literally, and the state is not found.',
  },
  'backend-atlas': removedBackend('atlas', '0.15.0', '0.15.0'),
  'backend-artifactory': removedBackend('artifactory', '1.2.3', '1.3.0'),
  'backend-etcd': removedBackend('etcd', '1.2.3', '1.3.0'),
  'backend-etcdv3': removedBackend('etcdv3', '1.2.3', '1.3.0'),
  'backend-manta': removedBackend('manta', '1.2.3', '1.3.0'),
  'backend-swift': removedBackend('swift', '1.2.3', '1.3.0'),
  'backend-azure': { ...removedBackend('azure', '1.3.0', '1.3.0'), instead: 'Rename it to `azurerm`.' },
} as const satisfies Record<string, Feature>

export type FeatureId = keyof typeof FEATURES

export function isFeatureId(id: string): id is FeatureId {
  return Object.hasOwn(FEATURES, id)
}

export function featureOf(id: FeatureId): Feature {
  return FEATURES[id]
}

export type FeatureStatus = 'accepted' | 'warning' | 'error'

export function featureStatus(id: FeatureId, binary: Release): FeatureStatus {
  const { accepted, warned } = featureOf(id)
  if (!isWithin(accepted, binary)) return 'error'
  return warned && isWithin(warned, binary) ? 'warning' : 'accepted'
}
