import { quote } from 'shlex'
import type { Stack } from '@/lib/fleet/model'
import type { S3Access } from '@/lib/fleet/run-settings'
import { locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import { check, type Line, optionFrom, requiredValue, unchecked } from './shell'

/** For a stack without code, or one that an earlier release stored. */
const UNKNOWN_ACCESS: S3Access = { acl: null, lockTable: null }

/** The AWS CLI's commands for a stack's state. Where its region, endpoint or profile is not known, the CLI's own apply. */
export class StateObjectCommands {
  readonly url: string
  private readonly access: S3Access
  private readonly object: string

  constructor(
    stack: Stack,
    private readonly location: StateLocation,
  ) {
    this.url = locationUrl(location)
    this.access = stack.code?.backendSetup?.access ?? UNKNOWN_ACCESS
    this.object = `${quote(`--bucket=${location.bucket}`)} ${quote(`--key=${location.key}`)}`
  }

  /** Prints its serial and lineage. */
  identify(): string {
    return `${this.aws('s3 cp')} ${quote(this.url)} - | identify`
  }

  backUp(): Line[] {
    const versioning = `${this.aws('s3api get-bucket-versioning')} ${quote(`--bucket=${this.location.bucket}`)}`
    return [
      `version=$(${this.head(`VersionId || 'null'`)})`,
      // An object from before versioning was turned on has the id `null`, and is kept like any other version.
      check(
        `[ "$version" != null ] || [ "$(${versioning} --query Status --output text)" = Enabled ]`,
        'The bucket keeps no versions, so the state could not be rolled back. Turn on its versioning.',
      ),
      unchecked('echo "To roll back, set STATE_VERSION_ID=$version"'),
    ]
  }

  /** Sentences about what `restore` must be told. */
  valuesToSet(): string[] {
    const { acl, lockTable } = this.access
    const unknown = (setting: string, name: string): string =>
      `The backend’s ${setting} is not known: set \`${name}\` to it, or to nothing if there is none.`
    return [
      ...(acl === null ? [unknown('ACL', 'STATE_ACL')] : []),
      ...(lockTable === null ? [unknown('DynamoDB table', 'STATE_LOCK_TABLE')] : []),
      ...(lockTable
        ? [
            'This also deletes the newer state’s digest from the lock table, or Terraform would refuse the restored one.',
          ]
        : []),
    ]
  }

  /** A copy takes neither the encryption nor the ACL of its source. */
  restore(): Line[] {
    const { acl, kmsKeyId, lockTable } = this.access
    const { bucket, key } = this.location
    const ofNoted = (field: string): string => `$(${this.head(`${field} || ''`)} --version-id="$STATE_VERSION_ID")`
    const options = [
      `${quote(`--copy-source=${bucket}/${key}?versionId=`)}"$STATE_VERSION_ID"`,
      // Some S3 servers refuse to copy an object onto itself unless its metadata is replaced.
      '--metadata-directive=REPLACE --content-type=application/json',
      ...(kmsKeyId
        ? ['--server-side-encryption=aws:kms', quote(`--ssekms-key-id=${kmsKeyId}`)]
        : [optionFrom('--server-side-encryption', 'encryption'), optionFrom('--ssekms-key-id', 'kms_key')]),
      ...(acl === undefined ? [] : [acl === null ? optionFrom('--acl', 'STATE_ACL') : quote(`--acl=${acl}`)]),
    ]
    const needed = [
      requiredValue('STATE_VERSION_ID'),
      ...(acl === null ? [requiredValue('STATE_ACL', true)] : []),
      ...(lockTable === null ? [requiredValue('STATE_LOCK_TABLE', true)] : []),
    ]
    return [
      unchecked(`: ${needed.map((value) => `"${value}"`).join(' ')}`),
      ...(kmsKeyId ? [] : [`encryption=${ofNoted('ServerSideEncryption')}`, `kms_key=${ofNoted('SSEKMSKeyId')}`]),
      `${this.aws('s3api copy-object')} ${this.object} ${options.join(' ')} --query VersionId --output text`,
      ...this.deleteDigest(),
    ]
  }

  private deleteDigest(): Line[] {
    const { lockTable, lockEndpoint = null } = this.access
    if (lockTable === undefined) return []
    const item = JSON.stringify({ LockID: { S: `${this.location.bucket}/${this.location.key}-md5` } })
    const deleteFrom = (table: string): string =>
      `${this.aws('dynamodb delete-item', lockEndpoint)} --table-name=${table} --key=${quote(item)}`
    return [
      lockTable ? deleteFrom(quote(lockTable)) : `[ -z "$STATE_LOCK_TABLE" ] || ${deleteFrom('"$STATE_LOCK_TABLE"')}`,
    ]
  }

  private head(query: string): string {
    return `${this.aws('s3api head-object')} ${this.object} --query "${query}" --output text`
  }

  private aws(command: string, endpoint = this.access.endpoint): string {
    const { region, profile } = this.access
    // Terraform takes an endpoint without a scheme, and the CLI does not.
    const url = endpoint && (endpoint.includes('://') ? endpoint : `https://${endpoint}`)
    const options = Object.entries({ region, profile, 'endpoint-url': url }).flatMap(([name, value]) =>
      value ? [quote(`--${name}=${value}`)] : [],
    )
    return ['aws', command, ...options].join(' ')
  }
}
