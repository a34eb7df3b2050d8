import { compareVersions } from '../version'
import { majorOf } from './address'
import type { SchemaType } from './schema'

/** A change that no schema shows. `paths` are names from the top of the block, with dots between. */
export interface GuideChange {
  source: string
  /** The first version with the change and, if it was taken back, the first without it. */
  since: string
  until?: string
  type: SchemaType
  paths: readonly string[]
  /** What code must do with one of the paths to be affected. */
  when: 'reads' | 'sets' | 'omits'
  /** And one of these, at the top of the block. */
  alsoSets?: readonly string[]
  /** The provider refuses such code. Otherwise the change is a warning. */
  isRefused?: true
  /** Constants that it refuses. Other constants are not affected, and an expression may be. */
  refusedValues?: readonly string[]
  /** Completes a sentence that starts with the name. */
  change: string
  remedy: string
}

type Entry = Omit<GuideChange, 'source' | 'since' | 'type' | 'paths'>
const inVersion =
  (source: string, since: string) =>
  (type: SchemaType, paths: string | string[], entry: Entry): GuideChange => ({
    source,
    since,
    type,
    paths: [paths].flat(),
    ...entry,
  })
const [aws4, aws5, aws6] = [
  inVersion('hashicorp/aws', '4.0.0'),
  inVersion('hashicorp/aws', '5.0.0'),
  inVersion('hashicorp/aws', '6.0.0'),
]
const google6 = inVersion('hashicorp/google', '6.0.0')
const google7 = inVersion('hashicorp/google', '7.0.0')
const azurerm4 = inVersion('hashicorp/azurerm', '4.0.0')

const newDefault = (change: string): Entry => ({ when: 'omits', change, remedy: 'Set it to the value that you need.' })
const newMeaning = (change: string, name: string): Entry => ({
  when: 'reads',
  change,
  remedy: `Read \`${name}\` to get the earlier value.`,
})
const STRICT_BOOLEAN: Entry = {
  when: 'sets',
  refusedValues: ['0', '1'],
  change: 'no longer takes 0 or 1',
  remedy: 'Give it `true` or `false`.',
}
const ebsFlags = (mapping: string): string[] => [`${mapping}.ebs.delete_on_termination`, `${mapping}.ebs.encrypted`]
const INTERFACE_FLAGS = [
  'associate_carrier_ip_address',
  'associate_public_ip_address',
  'delete_on_termination',
  'primary_ipv6',
]
const BUCKET_SETTINGS = [
  ...['acceleration_status', 'acl', 'cors_rule', 'grant', 'lifecycle_rule', 'logging', 'policy'],
  ...['replication_configuration', 'request_payer', 'server_side_encryption_configuration', 'versioning', 'website'],
]

export const GUIDE_CHANGES: readonly GuideChange[] = [
  aws4('aws_s3_bucket', BUCKET_SETTINGS, {
    until: '4.9.0',
    when: 'sets',
    isRefused: true,
    change: 'is read-only from 4.0 to 4.8',
    remedy: 'Choose 4.9 or later, or use the separate `aws_s3_bucket_*` resources.',
  }),

  aws5('aws_db_instance', 'id', newMeaning('is now the DBI resource ID, not the DB identifier', 'identifier')),
  aws5('aws_s3_object', 'acl', newDefault('no longer defaults to `private`')),
  aws5('aws_s3_object_copy', 'acl', newDefault('no longer defaults to `private`')),
  aws5(
    'aws_opensearch_domain',
    'engine_version',
    newDefault('has no default, so a new domain gets the latest version'),
  ),
  ...['aws_docdb_cluster', 'aws_neptune_cluster', 'aws_rds_cluster'].map((type) =>
    aws5(type, 'snapshot_identifier', {
      when: 'sets',
      change: 'now replaces the cluster when it changes',
      remedy: 'Keep its value, or list it in `ignore_changes`.',
    }),
  ),

  aws6('aws_accessanalyzer_archive_rule', 'filter.exists', STRICT_BOOLEAN),
  aws6('aws_alb_target_group', 'preserve_client_ip', STRICT_BOOLEAN),
  aws6('aws_lb_target_group', 'preserve_client_ip', STRICT_BOOLEAN),
  aws6('aws_cloudtrail_event_data_store', 'suspend', STRICT_BOOLEAN),
  aws6('aws_spot_fleet_request', 'terminate_instances_on_delete', STRICT_BOOLEAN),
  aws6('aws_elasticache_cluster', 'auto_minor_version_upgrade', STRICT_BOOLEAN),
  aws6(
    'aws_elasticache_replication_group',
    ['at_rest_encryption_enabled', 'auto_minor_version_upgrade'],
    STRICT_BOOLEAN,
  ),
  aws6('aws_evidently_feature', 'variations.value.bool_value', STRICT_BOOLEAN),
  aws6('aws_imagebuilder_container_recipe', ebsFlags('instance_configuration.block_device_mapping'), STRICT_BOOLEAN),
  aws6('aws_imagebuilder_image_recipe', ebsFlags('block_device_mapping'), STRICT_BOOLEAN),
  aws6(
    'aws_launch_template',
    [
      'ebs_optimized',
      ...ebsFlags('block_device_mappings'),
      ...INTERFACE_FLAGS.map((name) => `network_interfaces.${name}`),
    ],
    STRICT_BOOLEAN,
  ),
  aws6('aws_mq_broker', 'logs.audit', STRICT_BOOLEAN),
  aws6('data.aws_ami', 'owners', {
    when: 'omits',
    alsoSets: ['most_recent'],
    change: 'is needed with `most_recent`, unless a filter names `owner-id` or `image-id`',
    remedy: 'Name the owners.',
  }),
  aws6('aws_db_instance', 'character_set_name', {
    when: 'sets',
    alsoSets: ['replicate_source_db', 'restore_to_point_in_time', 's3_import', 'snapshot_identifier'],
    change: 'can no longer be given for a replica, or for a restored or imported database',
    remedy: 'Leave it null in those cases.',
  }),
  aws6('aws_elasticache_replication_group', 'auth_token_update_strategy', {
    ...newDefault('has no default, and is needed with `auth_token`'),
    alsoSets: ['auth_token'],
  }),
  aws6('aws_instance', 'user_data', {
    when: 'sets',
    change: 'is now kept in the state as plain text, not as a hash',
    remedy: 'Keep secrets out of it, and give encoded data as `user_data_base64`.',
  }),
  aws6('aws_redshift_cluster', 'encrypted', newDefault('now defaults to `true`')),
  aws6('aws_redshift_cluster', 'publicly_accessible', newDefault('now defaults to `false`')),
  aws6('aws_cloudfront_key_value_store', 'id', newMeaning('is now the ID that AWS gives it, not its name', 'name')),
  aws6('aws_sagemaker_image_version', 'id', newMeaning('now holds the version too', 'image_name')),
  ...['aws_s3_bucket', 'data.aws_s3_bucket'].map((type) =>
    aws6(type, 'region', newMeaning('is now the region in which the provider manages it', 'bucket_region')),
  ),

  google6('provider', 'add_terraform_attribution_label', {
    when: 'omits',
    change: 'now defaults to `true`, so new resources get the label `goog-terraform-provisioned`',
    remedy: 'Set it to `false` if they must not.',
  }),
  google6(
    'google_project',
    'deletion_policy',
    newDefault('now defaults to `PREVENT`, so destroying the project fails'),
  ),
  ...['google_cloud_run_v2_job', 'google_cloud_run_v2_service', 'google_folder'].map((type) =>
    google6(type, 'deletion_protection', newDefault('is new and defaults to `true`, so destroying it fails')),
  ),
  google6('google_cloud_run_v2_service', 'template.containers.liveness_probe', {
    when: 'omits',
    change: 'is no longer taken from the API, so a probe that the code lacks is removed',
    remedy: 'Declare the probe if the service has one.',
  }),
  google7('google_storage_bucket', 'retention_policy.retention_period', {
    when: 'reads',
    change: 'is now a string',
    remedy: 'Convert it with `tonumber` where it is compared with a number.',
  }),

  azurerm4('provider', 'subscription_id', {
    when: 'omits',
    change: 'is no longer taken from the Azure CLI',
    remedy: 'Set it, or set `ARM_SUBSCRIPTION_ID`.',
  }),
  azurerm4('azurerm_servicebus_namespace', 'minimum_tls_version', newDefault('now defaults to `1.2`')),
  ...['azurerm_servicebus_queue', 'azurerm_servicebus_topic'].map((type) =>
    azurerm4(type, 'max_size_in_megabytes', newDefault('now defaults to 5120')),
  ),
]

const GUIDE_PAGES: Record<string, (major: string) => string> = {
  'hashicorp/aws': (major) => `version-${major}-upgrade`,
  'hashicorp/google': (major) => `version_${major}_upgrade`,
  'hashicorp/azurerm': (major) => `${major}.0-upgrade-guide`,
}

/** The guide to the major of this version, if tfleet knows where the provider keeps its guides. */
export function guideUrl(source: string, version: string): string | null {
  const page = Object.hasOwn(GUIDE_PAGES, source) && GUIDE_PAGES[source]?.(majorOf(version))
  return page ? `https://registry.terraform.io/providers/${source}/latest/docs/guides/${page}` : null
}

export function holdsAt({ since, until }: GuideChange, version: string): boolean {
  const release = version.replace(/-.*/, '')
  return compareVersions(release, since) >= 0 && (!until || compareVersions(release, until) < 0)
}

const RESTRICTED = GUIDE_CHANGES.filter(({ refusedValues }) => refusedValues)

/** Outlines record whether a constant is one of these, so raise `READER_VERSION` when they change. */
export function refusedValuesOf(type: SchemaType, path: string): readonly string[] | undefined {
  return RESTRICTED.find((change) => change.type === type && change.paths.includes(path))?.refusedValues
}
