import type { Tool } from '../version'
import type { SourcedFeature } from './feature'
import { between, FIRST_OPENTOFU, type Range, since, type Span } from './span'

const EVERY_RELEASE = since('0.0.0')
const S3 = 'backend/remote-state/s3/backend.go'
const FROM_1_6 = between('0.0.0', '1.6.0')
const NOT_TERRAFORM_FROM = (version: string): Span => ({ terraform: [['0.0.0', version]], opentofu: [['1.6.0']] })

/** How a value comes to be sensitive, and the first releases in which it does. */
const SENSITIVITY = {
  declared: {
    first: { terraform: '0.14.0', opentofu: FIRST_OPENTOFU },
    value: 'a value that comes from a sensitive variable or module output',
    source: 'CHANGELOG.md at v0.14.11',
  },
  attribute: {
    first: { terraform: '0.15.0', opentofu: FIRST_OPENTOFU },
    value: 'an attribute that its provider marks as sensitive',
    source: 'CHANGELOG.md at v0.15.5',
  },
  /** At first a conditional passed marks on only while its condition was not known, as in `validate`. */
  'validated-conditional': {
    first: { terraform: '1.6.1', opentofu: FIRST_OPENTOFU },
    value: 'a conditional with a sensitive variable in its condition or a result',
    source: 'hashicorp/hcl: CHANGELOG.md at v2.18.1',
  },
  conditional: {
    first: { terraform: '1.10.0', opentofu: '1.10.0' },
    value: 'a conditional with a sensitive condition or result',
    source: 'CHANGELOG.md at v1.10.5; opentofu: go.mod at v1.10.0',
  },
}

interface Refusal {
  place: string
  instead: string
  /** The first releases that accept it again. */
  until?: Record<Tool, string>
}

const SENSITIVITY_REFUSED_IN: Record<SensitivityUse, Refusal> = {
  output: {
    place: 'a root output that is not sensitive',
    instead: 'Give the output `sensitive = true`, or wrap the value in `nonsensitive()`.',
  },
  'for-each': {
    place: '`for_each`',
    instead: 'Wrap the sensitive part in `nonsensitive()`, if the keys give no secret away.',
  },
  dynamic: {
    place: 'the `for_each` of a `dynamic` block',
    instead: 'Wrap the sensitive part in `nonsensitive()`, or choose 1.10 or OpenTofu 1.9, or later.',
    // hashicorp/hcl: ext/dynblock at v2.21.0, and the go.mod of both tools.
    until: { terraform: '1.10.0', opentofu: '1.9.0' },
  },
}

export type SensitivityCause = keyof typeof SENSITIVITY
export type SensitivityUse = 'output' | 'for-each' | 'dynamic'
type SensitivityFeature = `${'' | 'possibly-'}sensitive-${SensitivityCause}-in-${SensitivityUse}`

function forEachTool(rangesOf: (tool: Tool) => Range[]): Span {
  return { terraform: rangesOf('terraform'), opentofu: rangesOf('opentofu') }
}

function sensitivityFeatures(): Record<SensitivityFeature, SourcedFeature> {
  const entries = Object.entries(SENSITIVITY).flatMap(([cause, { first, value, source }]) =>
    Object.entries(SENSITIVITY_REFUSED_IN).flatMap(([use, { place, instead, until }]): [string, SourcedFeature][] => {
      const shared = { instead, source, evidence: 'ran', isInferred: true } as const
      const accepted = forEachTool((tool) => [['0.0.0', first[tool]], ...(until ? [[until[tool]] as const] : [])])
      const doubted = forEachTool((tool) => [[first[tool], until?.[tool]]])
      const certain = { what: `${value} in ${place}`, accepted }
      const possible = { what: `what may be ${certain.what}`, accepted: EVERY_RELEASE, doubted }
      return [
        [`sensitive-${cause}-in-${use}`, { ...shared, ...certain }],
        [`possibly-sensitive-${cause}-in-${use}`, { ...shared, ...possible }],
      ]
    }),
  )
  return Object.fromEntries(entries) as Record<SensitivityFeature, SourcedFeature>
}

function s3Value(what: string, accepted: Span, instead: string): SourcedFeature {
  return { what: `${what} in the settings of the \`s3\` backend`, accepted, instead, evidence: 'ran', source: S3 }
}

/** Code and backend settings that every release parses, and whose values or effects some treat differently. */
export const MEANINGS = {
  ...sensitivityFeatures(),
  'short-circuit': {
    what: 'an `&&` or `||` whose left side guards its right side',
    accepted: EVERY_RELEASE,
    doubted: { terraform: [['0.0.0', '1.12.0']], opentofu: [['1.6.0', '1.10.0']] },
    consequence: 'It evaluates both sides, so the right one fails whenever the guard applies.',
    instead: 'Write a conditional, as in `x != null ? x.size > 0 : false`, or wrap the right side in `try()`.',
    isInferred: true,
    evidence: 'ran',
    source: 'hashicorp/hcl: hclsyntax/expression_ops.go at v2.24.0',
  },
  'file-written-during-apply': {
    what: '`file()`, `fileexists()` or another file function on a file that the apply writes',
    accepted: EVERY_RELEASE,
    warned: since('1.13.0', null),
    consequence: 'The apply fails if the function gives another result than it did in the plan.',
    instead: 'Build the file before the plan, or read it with a data source that depends on what writes it.',
    isInferred: true,
    evidence: 'ran',
    source: 'lang/functions.go',
  },
  'code-only-for-tofu': {
    what: 'a `.tofu` file that has no `.tf` file of the same name',
    accepted: EVERY_RELEASE,
    doubted: since('0.0.0', null),
    consequence: 'Terraform ignores the file, so references to what it declares fail, and its resources are destroyed.',
    instead: 'Rename it to `.tf`.',
    isInferred: true,
    evidence: 'read',
    source: 'opentofu: configs/parser_config_dir.go',
  },
  'import-into-module-of-unknown-count': {
    what: 'an import into a module whose instances tfleet cannot work out',
    accepted: EVERY_RELEASE,
    doubted: since('1.9.0'),
    consequence: 'The plan fails if the module has no instances.',
    instead: 'Give the module’s inputs in tfleet.yaml, or delete the block if the import is done.',
    isInferred: true,
    evidence: 'ran',
    source: 'CHANGELOG.md at v1.9.8',
  },
  'untidy-s3-key': {
    what: '`./`, `../` or `//` in the S3 key of its state or of a read',
    accepted: FROM_1_6,
    instead: 'Write the key as the bucket has it. From 1.6 on it is taken literally, and the state is not found.',
    evidence: 'ran',
    source: S3,
  },
  's3-key-with-double-slash': s3Value(
    'a `key` with `//`',
    NOT_TERRAFORM_FROM('1.6.1'),
    'Write the key as the bucket has it.',
  ),
  's3-empty-role': s3Value('an empty `role_arn`', FROM_1_6, 'Leave the argument out, or set it to null.'),
  's3-empty-kms-key': s3Value(
    'an empty `kms_key_id`',
    NOT_TERRAFORM_FROM('1.6.0'),
    'Leave the argument out, or set it to null.',
  ),
  's3-empty-customer-key': s3Value(
    'an empty `sse_customer_key`',
    FROM_1_6,
    'Leave the argument out, or set it to null.',
  ),
  's3-invalid-kms-key': s3Value('a `kms_key_id` that is no id, alias or ARN', FROM_1_6, 'Give the ARN of the key.'),
  's3-kms-alias': {
    ...s3Value(
      'an alias as `kms_key_id`',
      { terraform: [['0.0.0', '1.6.0'], ['1.6.1']], opentofu: [['1.6.0']] },
      'Choose a later patch: 1.6.0 alone rejects it.',
    ),
    evidence: 'read',
  },
  's3-store-without-account': {
    ...s3Value(
      'an endpoint outside AWS without `skip_requesting_account_id`',
      EVERY_RELEASE,
      'Add `skip_requesting_account_id = true` with the upgrade, and `skip_s3_checksum = true` if the store rejects checksums.',
    ),
    doubted: since('1.6.0', null),
    consequence: 'It asks AWS for the account id, which fails unless AWS knows the credentials.',
    isInferred: true,
  },
  's3-profile': {
    ...s3Value(
      'a `profile`',
      EVERY_RELEASE,
      'Make sure that the profile exists wherever the stack runs, CI included, or leave the argument out.',
    ),
    warned: since('1.8.0', '1.8.0'),
    consequence: 'The profile must exist and is used, even when the environment has keys.',
    isInferred: true,
  },
} as const satisfies Record<string, SourcedFeature>
