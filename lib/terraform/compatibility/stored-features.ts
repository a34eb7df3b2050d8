import type { Name } from './names'

const RENAMED: Record<string, Name> = {
  moved: 'syntax:moved',
  removed: 'syntax:removed',
  check: 'syntax:check',
  import: 'syntax:import',
  ephemeral: 'syntax:ephemeral',
  action: 'syntax:action',
  cloud: 'syntax:terraform.cloud',
  encryption: 'syntax:terraform.encryption',
  condition: 'syntax:resource.lifecycle.precondition',
  'replace-triggered-by': 'syntax:resource.lifecycle.replace_triggered_by',
  'lifecycle-enabled': 'syntax:resource.lifecycle.enabled',
  'resource-for-each': 'syntax:resource.for_each',
  'module-repetition': 'syntax:module.for_each',
  'provider-version': 'syntax:provider.version',
  'provider-for-each': 'syntax:provider.for_each',
  'variable-validation': 'syntax:variable.validation',
  'variable-sensitive': 'syntax:variable.sensitive',
  'variable-nullable': 'syntax:variable.nullable',
  'deprecated-value': 'syntax:variable.deprecated',
  'output-type': 'syntax:output.type',
  'import-for-each': 'syntax:import.for_each',
  'import-identity': 'syntax:import.identity',
  'removed-lifecycle': 'syntax:removed.lifecycle',
  'terraform-data': 'builtin:terraform_data',
  'vendor-provisioner': 'provisioner:chef',
  'experiment-validation': 'experiment:variable_validation',
  'experiment-optional': 'experiment:module_variable_optional_attrs',
  'builtin-provider-function': 'function:provider::terraform::encode_expr',
}

/** A database that the first release filled has these ids until its next scan. */
export function nameOfStoredFeature(id: string): Name {
  return RENAMED[id] ?? (id.replace(/^(function|backend)-/, '$1:').replace(/^s3-/, 'backend:s3.') as Name)
}
