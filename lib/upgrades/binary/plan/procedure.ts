import { posix } from 'node:path'
import { quote } from 'shlex'
import type { Stack, StackCode } from '@/lib/fleet/model'
import type { Instruction, Procedure, Step } from '@/lib/planner/plan'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { releaseFrom } from '@/lib/terraform/version'

type StepOutline = Pick<Step, 'from' | 'to' | 'purpose' | 'group' | 'isPinAhead' | 'replacesProviders'>

export function procedureOf(stack: Stack, step: StepOutline): Procedure {
  const { from, to, purpose, group, isPinAhead, replacesProviders = [] } = step
  const { code, location } = stack
  const [before, after] = [commandsOf(code, from), commandsOf(code, to)]
  const enter = code ? [`cd ${quote(`./${code.path}`)}`] : []
  const object = location && `--bucket=${quote(location.bucket)} --key=${quote(location.key)}`
  const noteVersion = (moment: string): Instruction[] =>
    object
      ? [
          {
            text: `${moment}, note the state’s version id.`,
            commands: [`aws s3api head-object ${object} --query VersionId --output text`],
          },
        ]
      : []
  const replacement: Instruction = {
    text: `With ${to}, rewrite the provider addresses. The first init fails, once it has set up the backend. Correct the new address of any provider that is not HashiCorp’s.`,
    commands: [`${after.init} || true`, ...after.select, ...replacesProviders.map(after.replaceProvider)],
  }
  const replaces = replacesProviders.length > 0
  const instructions: Instruction[] = [
    isPinAhead
      ? {
          text: `Its pin is already ahead of its state. Check that the plan was clean with ${from}, at the commit before the bump.`,
          commands: enter,
        }
      : {
          text: `With ${from}, check that the plan is clean.`,
          commands: [...enter, before.init, ...before.select, before.plan],
        },
    {
      text: group ? 'Make the changes, in every stack of the group.' : 'Make the changes.',
      commands: [],
      makesChanges: true,
    },
    ...(replaces ? [...noteVersion('Just before the state is rewritten'), replacement] : []),
    { text: `With ${to}, check that the plan is still clean.`, commands: [after.init, ...after.select, after.plan] },
    ...(replaces ? [] : noteVersion('Just before applying')),
    {
      text:
        purpose === 'required-stop'
          ? 'Apply, even if the plan shows no changes: this is what rewrites the state.'
          : 'Apply. With no changes S3 keeps the old version number, and the pin is the only record.',
      commands: [after.apply],
    },
    { text: 'Check that the plan is clean afterwards.', commands: [after.plan] },
  ]
  return { instructions, rollback: location && object ? rollbackOf(location.bucket, location.key, object) : [] }
}

interface Commands {
  init: string
  select: string[]
  plan: string
  apply: string
  replaceProvider(name: string): string
}

function commandsOf(code: StackCode | null, release: string): Commands {
  const binary = releaseFrom(release).tool === 'opentofu' ? 'tofu' : 'terraform'
  const program = code?.kind === 'terragrunt' ? 'terragrunt' : binary
  const flag = (name: string, file: string): string =>
    ` ${quote(`-${name}=${posix.relative(`/${code?.path}`, `/${file}`)}`)}`
  const variables = code?.varFiles.map((file) => flag('var-file', file)).join('') ?? ''
  const workspace = code?.workspace ?? DEFAULT_WORKSPACE
  return {
    // A step can change the backend's arguments, and a working copy remembers the old ones. The state stays put.
    init: `${program} init -reconfigure${code?.backendFile ? flag('backend-config', code.backendFile) : ''}`,
    select: workspace === DEFAULT_WORKSPACE ? [] : [`${program} workspace select ${quote(workspace)}`],
    plan: `${program} plan -detailed-exitcode${variables}`,
    apply: `${program} apply${variables}`,
    replaceProvider: (name) =>
      `${program} state replace-provider ${quote(`registry.terraform.io/-/${name}`)} ${quote(`hashicorp/${name}`)}`,
  }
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
