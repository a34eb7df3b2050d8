import { posix } from 'node:path'
import { join, quote } from 'shlex'
import type { Stack, StackCode } from '@/lib/fleet/model'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { releaseFrom } from '@/lib/terraform/version'
import type { Instruction, Procedure } from '../plan'
import type { Cli, StepOutline } from './outline'

/** A step from the first plan to the last, and how to undo it. */
export function buildProcedure(stack: Stack, outline: StepOutline): Procedure {
  const { insteadOfFirstPlan, isGrouped, preparations = [], expectsChanges, applyNote } = outline
  const { code, location } = stack
  const [before, after] = [commandsOf(code, outline.before), commandsOf(code, outline.after)]
  const using = (release: string | null): string => `With ${release ?? 'its binary'}`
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
  const instructions: Instruction[] = [
    insteadOfFirstPlan
      ? { text: insteadOfFirstPlan, commands: enter }
      : {
          text: `${using(outline.before)}, check that the plan is clean.`,
          commands: [...enter, before.init(), ...before.select, before.cleanPlan],
        },
    {
      text: isGrouped ? 'Make the changes, in every stack of the group.' : 'Make the changes.',
      commands: [],
      makesChanges: true,
    },
    ...preparations.flatMap(({ text, commands, writesState }) =>
      writesState
        ? [
            ...noteVersion('Just before the state is rewritten'),
            { text, commands: [`${after.init()} || true`, ...after.select, ...commands(after)] },
          ]
        : [{ text, commands: commands(after) }],
    ),
    {
      text: `${using(outline.after)}, ${expectsChanges ? 'read the plan' : 'check that the plan is still clean'}.`,
      commands: [after.init(), ...after.select, expectsChanges ? after.plan : after.cleanPlan],
    },
    ...(preparations.some(({ writesState }) => writesState) ? [] : noteVersion('Just before applying')),
    { text: ['Apply.', applyNote].filter(Boolean).join(' '), commands: [after.apply] },
    { text: 'Check that the plan is clean afterwards.', commands: [after.cleanPlan] },
  ]
  return { instructions, rollback: location && object ? rollbackOf(location.bucket, location.key, object) : [] }
}

interface Commands extends Cli {
  select: string[]
  plan: string
  cleanPlan: string
  apply: string
}

function commandsOf(code: StackCode | null, release: string | null): Commands {
  const binary = (release ? releaseFrom(release).tool : code?.tool) === 'opentofu' ? 'tofu' : 'terraform'
  const program = code?.kind === 'terragrunt' ? 'terragrunt' : binary
  const run = (...words: string[]): string => join([program, ...words])
  const flag = (name: string, file: string): string => `-${name}=${posix.relative(`/${code?.path}`, `/${file}`)}`
  const variables = code?.varFiles.map((file) => flag('var-file', file)) ?? []
  const backend = code?.backendFile ? [flag('backend-config', code.backendFile)] : []
  const workspace = code?.workspace ?? DEFAULT_WORKSPACE
  return {
    run,
    // A step can change the backend's arguments, and a working copy remembers the old ones. The state stays put.
    init: (...flags) => run('init', '-reconfigure', ...backend, ...flags),
    select: workspace === DEFAULT_WORKSPACE ? [] : [run('workspace', 'select', workspace)],
    plan: run('plan', ...variables),
    cleanPlan: run('plan', '-detailed-exitcode', ...variables),
    apply: run('apply', ...variables),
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
