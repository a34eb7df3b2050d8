import { posix } from 'node:path'
import { quote } from 'shlex'
import type { Stack } from '@/lib/fleet/model'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { releaseFrom } from '@/lib/terraform/version'
import type { Step } from './types'

export interface Instruction {
  text: string
  /** For a POSIX shell, starting in the root of the stack's repo. Every name in them is quoted. */
  commands: string[]
  /** The step's `actions` belong here. */
  makesChanges?: true
}

export interface Procedure {
  instructions: Instruction[]
  rollback: Instruction[]
}

type StepOutline = Pick<Step, 'from' | 'to' | 'purpose' | 'group'>

export function procedureOf(stack: Stack, { from, to, purpose, group }: StepOutline): Procedure {
  const { code, location } = stack
  const programOf = (release: string): string =>
    code?.kind === 'terragrunt' ? 'terragrunt' : releaseFrom(release).tool === 'opentofu' ? 'tofu' : 'terraform'
  const flag = (name: string, file: string): string =>
    ` ${quote(`-${name}=${posix.relative(`/${code?.path}`, `/${file}`)}`)}`
  const variables = code?.varFiles.map((file) => flag('var-file', file)).join('') ?? ''
  const prepare = (release: string): string[] => [
    `${programOf(release)} init${code?.backendFile ? ` -reconfigure${flag('backend-config', code.backendFile)}` : ''}`,
    ...(code && code.workspace !== DEFAULT_WORKSPACE
      ? [`${programOf(release)} workspace select ${quote(code.workspace)}`]
      : []),
    `${programOf(release)} plan -detailed-exitcode${variables}`,
  ]
  const object = location && `--bucket=${quote(location.bucket)} --key=${quote(location.key)}`
  const applyNote =
    purpose === 'required-stop'
      ? 'Apply, even if the plan shows no changes: this is what rewrites the state.'
      : 'Apply. With no changes S3 keeps the old version number, and the pin is the only record.'
  const instructions: Instruction[] = [
    {
      text: `With ${from}, check that the plan is clean.`,
      commands: [...(code ? [`cd ${quote(`./${code.path}`)}`] : []), ...prepare(from)],
    },
    {
      text: group ? 'Make the changes, in every stack of the group.' : 'Make the changes.',
      commands: [],
      makesChanges: true,
    },
    { text: `With ${to}, check that the plan is still clean.`, commands: prepare(to) },
    ...(object
      ? [
          {
            text: 'Just before applying, note the state’s version id.',
            commands: [`aws s3api head-object ${object} --query VersionId --output text`],
          },
        ]
      : []),
    { text: applyNote, commands: [`${programOf(to)} apply${variables}`] },
  ]
  return { instructions, rollback: location && object ? rollbackOf(location.bucket, location.key, object) : [] }
}

function rollbackOf(bucket: string, key: string, object: string): Instruction[] {
  const source = `${bucket}/${key}?versionId=VERSION_ID`
  const digestItem = JSON.stringify({ LockID: { S: `${bucket}/${key}-md5` } })
  return [
    {
      text: 'Revert the code, and copy the noted version over the state. The bucket must have versioning.',
      commands: [`aws s3api copy-object ${object} --copy-source=${quote(source)}`],
    },
    {
      text: 'A DynamoDB lock table still holds the digest of the newer state, and Terraform refuses the restored one until that item is deleted.',
      commands: [`aws dynamodb delete-item --table-name LOCK_TABLE --key ${quote(digestItem)}`],
    },
  ]
}
