import type { SourcedFeature } from './feature'
import { between, since, type Sourced, type Span } from './span'

function added(what: string, accepted: Span, source: string, evidence: Sourced['evidence'] = 'ran'): SourcedFeature {
  return { what, accepted, source, evidence }
}

function removed(what: string, warnedFrom: string, errorFrom: string, instead: string, source: string): SourcedFeature {
  const warned = between(warnedFrom, errorFrom)
  return { what, accepted: between('0.0.0', errorFrom), warned, instead, source, evidence: 'ran' }
}

function deprecated(what: string, warned: Span, instead: string, source: string): SourcedFeature {
  return { what, accepted: since('0.0.0'), warned, instead, source, evidence: 'ran' }
}

const VALUES = 'configs/named_values.go'
const RESOURCE = 'configs/resource.go'
const TEST_FILE = 'configs/test_file.go'
const EXPERIMENTS = 'experiments/experiment.go'
const RAN_ONLY = 'observed only; the first release that warns was not looked up'

/** Ways to write code that some release rejects, although it knows every name in them. */
export const FORMS = {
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
  'provider-source': {
    ...added('`source` in required_providers', since('0.12.20'), 'configs/provider_requirements.go'),
    // 0.11 does not look inside the block.
    accepted: { terraform: [['0.0.0', '0.12.0'], ['0.12.20']], opentofu: [['1.6.0']] },
    warned: between('0.12.25', '0.13.0'),
  },
  'configuration-aliases': added('configuration_aliases', since('0.15.0'), 'configs/provider_requirements.go'),
  'validation-message': added('a validation message that is not a plain, full sentence', since('1.2.0'), VALUES),
  'validation-reference': added(
    'a validation that refers to other objects',
    since('1.9.0', '1.9.0'),
    'CHANGELOG.md at v1.9.8',
  ),
  'module-source-expression': added(
    'an expression as a module source',
    since('1.15.0', '1.8.0'),
    'CHANGELOG.md at v1.15.9',
  ),
  'optional-attribute': added('optional()', since('1.3.0'), EXPERIMENTS),
  'import-id-expression': added('an expression as an import id', since('1.6.0'), 'configs/import.go'),
  'removed-without-lifecycle': {
    ...deprecated(
      'a removed block with no lifecycle',
      since(null, '1.10.0'),
      'Say `destroy = true` or `false`: Terraform destroys and OpenTofu forgets.',
      'opentofu: configs/removed.go',
    ),
  },
  'provider-function': added('a provider:: function', since('1.8.0', '1.7.0'), 'CHANGELOG.md at v1.8.5'),

  'invalid-name': removed(
    'a name that is not an identifier',
    '0.12.0',
    '0.12.0',
    'Start it with a letter or an underscore, and rename it in the state too, with 0.11.',
    RESOURCE,
  ),
  'output-without-outputs': removed(
    'a reference to a remote state’s output that lacks `.outputs`',
    '0.12.0',
    '0.12.0',
    'Write `data.terraform_remote_state.NAME.outputs.OUTPUT`.',
    'builtin/providers/terraform/data_source_state.go',
  ),
  'second-required-providers': removed(
    'a second `required_providers` block in one module',
    '0.13.0',
    '0.13.0',
    'Merge the blocks into one.',
    'CHANGELOG.md at v0.13.7',
  ),
  'duplicate-type-attribute': removed(
    'an object type that lists an attribute twice',
    '1.6.0',
    '1.6.0',
    'Keep the last of them.',
    'hashicorp/hcl: ext/typeexpr/get_type.go at v2.17.1',
  ),
  'core-function': added('a core:: function', since('1.8.0', '1.7.0'), 'lang/functions.go'),
  'write-only-argument': {
    ...added('a write-only argument', since('1.11.0', '1.11.0'), 'CHANGELOG.md of both', 'read'),
    instead: 'Use the argument without `_wo`, whose value the state keeps, or choose 1.11 or later of either tool.',
  },
  'backend-expression': {
    ...added(
      'a variable, local value or function in the backend block',
      since(null, '1.8.0'),
      'opentofu: configs/backend.go',
    ),
    instead: 'Write constants, and pass what varies with `-backend-config`.',
  },
  'prevent-destroy-expression': {
    ...added(
      'a reference or function in `prevent_destroy`',
      since(null, '1.12.0'),
      'opentofu: CHANGELOG.md at v1.12.0',
      'read',
    ),
    instead: 'Write `true` or `false`.',
  },
  'module-source-variable': {
    ...added(
      'a variable without `const` in a module source or version',
      since(null, '1.8.0'),
      'CHANGELOG.md at v1.15.9',
    ),
    instead: 'Write the source out or, on Terraform 1.15 and later, give the variable `const = true`.',
  },
  'validation-reference-in-child': {
    ...added(
      'a validation in a called module that refers to other objects',
      { terraform: [['0.0.0', '1.15.0'], ['1.15.1']], opentofu: [['1.6.0']] },
      'pull request 38500',
      'read',
    ),
    instead: 'Choose a later patch: `init` of 1.15.0 alone fails on it.',
  },
  'import-in-child': {
    ...added(
      'an import block in a called module',
      { terraform: [['1.15.0', '1.15.9'], ['1.16.0']] },
      'configs/config_build.go; CHANGELOG.md at v1.15.9 and v1.16.0-rc2',
    ),
    instead: 'Put the block in the root module.',
  },
  'import-key-expression': {
    ...added(
      'an expression as a key in the address of an import without `for_each`',
      since(null, '1.7.0'),
      'terraform/node_resource_plan.go',
    ),
    instead: 'Write the key out, or give the block a `for_each`.',
  },
  'cloud-tag-map': added(
    'a map as the `tags` of the workspaces in `cloud`',
    since('1.10.0', null),
    'cloud/backend.go',
    'read',
  ),
  'terragrunt-encryption': {
    ...added('`encryption` in Terragrunt’s `remote_state`', since(null, '1.7.0'), 'opentofu: configs/parser_config.go'),
    instead: 'Decrypt the state with OpenTofu and delete the setting, or use OpenTofu 1.7 or later.',
  },
  'import-provider-function': {
    ...added('a provider:: function in an import block', since('1.8.0', '1.11.6'), 'opentofu: CHANGELOG.md at v1.11.6'),
    instead: 'Call it in a local value, and name that in the block.',
  },
  'import-into-absent-module': removed(
    'an import into a module that has no instances',
    '1.9.0',
    '1.9.0',
    'Delete the block, or give it a `for_each` that is empty when the module is.',
    'CHANGELOG.md at v1.9.8',
  ),
  'import-into-absent-instance': removed(
    'an import into a module instance that does not exist',
    '1.7.0',
    '1.7.0',
    'Correct the key in `to`, or delete the block.',
    'terraform/node_resource_plan.go',
  ),
  'address-with-resource-prefix': {
    ...added(
      '`resource.` before the address in a moved, import or removed block',
      since('1.9.0', null),
      'addrs/parse_target.go',
    ),
    instead: 'Drop `resource.` from the address.',
  },
  'address-with-reserved-type': {
    ...added(
      'a reserved name as the type in the address of a moved, import or removed block',
      { terraform: [['0.0.0', '1.10.0']], opentofu: [['1.6.0']] },
      'addrs/parse_target.go',
    ),
    instead: 'Write `resource.` before the type.',
  },
  'invalid-test-file': removed(
    'a test file that does not parse',
    '1.6.0',
    '1.6.0',
    'Correct or delete the file: `init` parses test files from 1.6 on.',
    'configs/parser_config_dir.go',
  ),
  'test-provider-version': {
    ...added(
      '`version` in a provider block of a test file',
      { terraform: [['0.0.0', '1.9.0']], opentofu: [['1.6.0']] },
      'CHANGELOG.md at v1.9.8',
    ),
    instead: 'Move it to `required_providers`.',
  },
  'test-run-name': {
    ...added(
      'a `run` block whose name is not an identifier',
      { terraform: [['0.0.0', '1.7.0']], opentofu: [['1.6.0', '1.8.0']] },
      TEST_FILE,
    ),
    instead: 'Use letters, digits, underscores and dashes.',
  },
  'test-duplicate-run': {
    ...added(
      'two `run` blocks of one name in a test file',
      { terraform: [['0.0.0', '1.6.0']], opentofu: [['1.6.0']] },
      TEST_FILE,
    ),
    instead: 'Rename one of them.',
  },
  'invalid-test-run': removed(
    'a `run` block with `plan_options` that conflict, or that expects a failure of what has no checks',
    '1.6.0',
    '1.6.0',
    'Correct the block.',
    TEST_FILE,
  ),
  'test-provider-mismatch': removed(
    'one provider block of a test file for two providers',
    '1.6.0',
    '1.6.0',
    'Give each provider its own name, and pass it with `providers`.',
    'configs/provider_validation.go',
  ),
  'test-mock-expression': {
    ...added(
      'a function or a reference in the values of a mock or override',
      since('1.15.0', null),
      'configs/mock_provider.go',
    ),
    instead: 'Write constants.',
  },
  'test-mock-without-object': {
    ...added('a mock or override whose values are not an object', since('1.15.0', null), 'configs/mock_provider.go'),
    instead: 'Write an object.',
  },
  'invalid-provider-name': removed(
    'a provider name with other characters than lower-case letters, digits and inner dashes',
    '0.13.0',
    '0.13.0',
    'Rename it, in its `provider` block and in every reference.',
    'configs/provider.go',
  ),
  'provider-source-prefix': removed(
    'a provider source whose type starts with `terraform-`',
    '0.13.0',
    '0.13.0',
    'Drop `terraform-provider-` from the source.',
    'addrs/provider.go',
  ),
  'provider-meta-expression': removed(
    'a reference or function in `provider_meta`',
    '0.15.0',
    '0.15.0',
    'Write constants.',
    'configs/provider_meta.go',
  ),
  'provider-type-mismatch': removed(
    'a `providers` entry whose two sides are different providers',
    '0.15.0',
    '0.15.0',
    'Give the provider the same `source` in `required_providers` of both modules.',
    'configs/provider_validation.go',
  ),
  'provider-passed-over-configuration': removed(
    'a `providers` entry for a provider that the called module configures itself',
    '0.15.0',
    '0.15.0',
    'Delete the entry, or the called module’s `provider` block.',
    'configs/provider_validation.go',
  ),
  'empty-deprecation': {
    ...added('an empty `deprecated`', since('0.0.0', null), `opentofu: ${VALUES}`),
    instead: 'Give a message, or delete the argument.',
  },
  'deprecated-root-output': {
    ...added('`deprecated` on an output of the root module', since(null), 'configs/config_build.go'),
    instead: 'Delete the argument.',
  },
  winrm: {
    ...added(
      'a WinRM connection',
      { terraform: [['0.0.0']], opentofu: [['1.6.0', '1.13.0']] },
      'opentofu: CHANGELOG.md for 1.13',
      'read',
    ),
    warned: since(null, '1.12.0'),
    instead: 'Connect with SSH.',
  },
} as const satisfies Record<string, SourcedFeature>
