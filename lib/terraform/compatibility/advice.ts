import type { Feature } from './feature'
import type { Name } from './names'
import { between, since } from './span'

type Advice = Pick<Feature, 'warned' | 'instead' | 'consequence' | 'isInferred'>

function forEach(names: Name[], advice: Advice): Record<Name, Advice> {
  return Object.fromEntries(names.map((name) => [name, advice]))
}

const MIGRATE_STATE = 'Migrate the state to a supported backend first, with today’s version.'
const DROP_EXPERIMENT = 'Delete the `experiments` line.'

/** For names in the tables: the releases that deprecate them, and what to write in their place. */
export const ADVICE: Partial<Record<Name, Advice>> = {
  'function:list': { instead: 'Write `tolist([…])`.' },
  'function:map': { instead: 'Write `tomap({…})`.' },
  'function:defaults': { instead: 'Give the defaults in `optional()`.' },
  'object:terraform.env': { instead: 'Write `terraform.workspace`.' },
  'syntax:provider.version': { warned: since('0.14.0'), instead: 'Move it to `required_providers`.' },
  'experiment:variable_validation': { warned: between('0.12.20', '0.13.0'), instead: DROP_EXPERIMENT },
  'experiment:module_variable_optional_attrs': { warned: between('0.14.0', '1.3.0'), instead: DROP_EXPERIMENT },
  'experiment:provider_sensitive_attrs': { warned: between('0.14.0', '0.15.0'), instead: DROP_EXPERIMENT },
  ...forEach(['provisioner:chef', 'provisioner:habitat', 'provisioner:puppet', 'provisioner:salt-masterless'], {
    warned: between('0.13.4', '0.15.0'),
    instead: 'Use `remote-exec`.',
  }),
  'connection:bastion_host_key': {
    warned: since('1.16.0', null),
    consequence: 'Earlier releases ignored it, so the connection now fails if it is wrong.',
    instead: 'Make sure that it is the key of the bastion host.',
    isInferred: true,
  },
  'backend:atlas': { instead: MIGRATE_STATE },
  'backend:azure': { instead: 'Rename it to `azurerm`.' },
  ...forEach(['backend:artifactory', 'backend:etcd', 'backend:etcdv3', 'backend:manta', 'backend:swift'], {
    warned: between('1.2.3', '1.3.0'),
    instead: MIGRATE_STATE,
  }),
  'backend:gcs.path': { instead: 'Use `prefix`.' },
  'backend:s3.lock_table': { warned: between('0.12.0', '0.13.0'), instead: 'Rename it to `dynamodb_table`.' },
  'backend:s3.skip_requesting_account_id': {
    warned: between('0.12.0', '0.13.0'),
    instead: 'Delete it; it returns in 1.6.1.',
  },
  'backend:s3.use_legacy_workflow': { warned: between('1.7.0', '1.8.0'), instead: 'Delete it.' },
  'backend:s3.role_arn': {
    warned: since('1.6.0'),
    instead: 'Write `assume_role = { role_arn = … }`, which needs 1.6.',
  },
  ...forEach(
    [
      'backend:s3.session_name',
      'backend:s3.external_id',
      'backend:s3.assume_role_duration_seconds',
      'backend:s3.assume_role_policy',
      'backend:s3.assume_role_policy_arns',
      'backend:s3.assume_role_tags',
      'backend:s3.assume_role_transitive_tag_keys',
    ],
    {
      warned: since('1.6.0'),
      instead: 'Put it in `assume_role`, which needs 1.6, or delete it if no role is assumed.',
    },
  ),
  'backend:s3.endpoint': { warned: since('1.6.0', null), instead: 'Write `endpoints = { s3 = … }`.' },
  'backend:s3.force_path_style': { warned: since('1.6.0'), instead: 'Rename it to `use_path_style`.' },
  'backend:s3.shared_credentials_file': { warned: since('1.6.0'), instead: 'Write `shared_credentials_files = […]`.' },
  'backend:s3.dynamodb_table': { warned: since('1.11.0', null), instead: 'Lock with `use_lockfile = true`.' },
}

export function adviceOn(name: Name): Advice | undefined {
  if (name.startsWith('variable-name:')) return { instead: 'Rename the variable, here and where it is set.' }
  if (name.startsWith('resource-type:')) return { instead: 'Write `resource.` before the type.' }
  // For the releases that were not run, the list errs towards refusing.
  if (name.startsWith('region:')) return { instead: 'Add `skip_region_validation = true`.', isInferred: true }
  return ADVICE[name]
}
