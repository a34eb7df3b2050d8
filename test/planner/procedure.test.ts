import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parseConfigFile } from '@/lib/config/parse-file'
import { isExampleFile } from '@/lib/fleet/run-settings'
import { buildProcedure } from '@/lib/planner/procedure/procedure'
import { scanFleet } from '../support/fleet'
import { temporaryDirectory, writeFiles } from '../support/temporary'

// test/real/rehearsal runs these commands with real binaries. Here are the settings and versions that it cannot reach.

const OUTLINE = { before: '1.5.7', after: '1.9.8', isGrouped: false }
const backend = (more = '') => `terraform {\nbackend "s3" {\nbucket = "states"\nkey = "app.tfstate"\n${more}\n}\n}\n`
const APP = { 'app/main.tf': `${backend()}variable "size" {}\nvariable "log-level" {}\n` }
const UNIT = { ...APP, 'app/terragrunt.hcl': '' }

async function stackOf(files: object, settings = {}) {
  const { fleet } = await scanFleet({ files, config: `repos: [${JSON.stringify({ source: 'live', ...settings })}]` })
  return fleet.stacks[0]
}

function printed(stack, outline = {}) {
  const { instructions, rollback } = buildProcedure(stack, { ...OUTLINE, ...outline })
  const commandsIn = (some) => some.flatMap(({ commands }) => commands).join('\n')
  return {
    instructions,
    text: [...instructions, ...rollback].map(({ text }) => text).join('\n'),
    commands: commandsIn(instructions),
    restore: commandsIn(rollback.slice(0, 1)),
  }
}

const withCode = (stack, changes: object) => ({ ...stack, code: { ...stack.code, ...changes } })

/** Runs commands where each program is the given script. */
function run(commands: string, programs: Record<string, string>, folder = temporaryDirectory(), env = {}) {
  const bin = temporaryDirectory()
  for (const [name, script] of Object.entries(programs))
    chmodSync(join(writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` }), name), 0o755)
  const PATH = [bin, process.env.PATH].join(delimiter)
  return spawnSync('/bin/sh', ['-c', commands], { cwd: folder, env: { PATH, ...env }, encoding: 'utf8' })
}

describe('values from tfleet.yaml', () => {
  it('are named, and never stored or printed', async () => {
    const settings = {
      env: { STAGE: 'hunter2', SUFFIX: '' },
      vars: { size: 'hunter3', 'log-level': 'hunter4', other: 1 },
    }
    const stack = await stackOf(APP, settings)
    const { commands, text } = printed(stack)
    expect(JSON.stringify(stack)).not.toContain('hunter')
    expect(text).toContain('Set `STAGE`, `SUFFIX`, `TF_VAR_size` and `TF_VAR_log_level`')
    expect(commands).toContain('export STAGE="${STAGE:?}"\n  export SUFFIX="${SUFFIX?}"')
    expect(commands).toContain('apply -var "size=${TF_VAR_size:?}" -var "log-level=${TF_VAR_log_level:?}" ||')
  })

  it('reach no command if they are only for scanning', async () => {
    const files = {
      'app/main.tf': 'terraform {\nbackend "s3" {}\n}\nvariable "size" {}\n',
      'app/backend.hcl.example': 'bucket = "states"\nkey = "app.tfstate"\nprofile = "made-up"\n',
      'app/terraform.tfvars.example': '',
      'app/made-up.tfvars': '',
      'app/real.tfvars': '',
    }
    const { commands, restore } = printed(
      await stackOf(files, {
        backend_files: 'backend.hcl.example',
        var_files: ['terraform.tfvars.example', 'made-up.tfvars', 'real.tfvars'],
        env: { ACCOUNT: '0' },
        vars: { size: 1 },
        scan_only: ['made-up.*', 'ACCOUNT', 'size'],
      }),
    )
    expect(commands + restore).not.toMatch(/example|made-up|ACCOUNT|size/)
    expect(commands).toContain('-reconfigure "-backend-config=${BACKEND_FILE:?}" ||')
    expect(commands).toContain('apply ${VAR_FILE:+"-var-file=$VAR_FILE"} -var-file=real.tfvars ||')
  })

  it('need not name the workspace or the tool, which the commands set', async () => {
    const stack = await stackOf(UNIT, { env: { TF_WORKSPACE: 'blue', TG_TF_PATH: 'terraform' } })
    const { commands } = printed(withCode(stack, { workspace: 'blue' }), { after: 'tofu-1.9.1' })
    expect(commands).toContain('export TG_TF_PATH=tofu TERRAGRUNT_TFPATH=tofu\n  export TF_WORKSPACE=blue')
    expect(commands).not.toMatch(/workspace select|:\?/)
  })
})

describe('a unit', () => {
  it.each([
    ['0.87.7', '  terragrunt workspace select default'],
    ['0.88.0', '  terragrunt run -- workspace select default'],
  ])('on Terragrunt %s selects its workspace as that release does', async (version, command) => {
    expect(printed(withCode(await stackOf(UNIT), { terragruntPin: { version } })).commands).toContain(command)
  })

  it.each([
    ['   run-all   Run a command in each unit', 'version'],
    ['   run       Run a command', 'run -- version'],
  ])('asks an unpinned Terragrunt, whose help says %j', async (help, words) => {
    const terragrunt = `if [ "$1" = --help ]; then echo '${help}'; else echo "got: $*" >&2; fi`
    const { instructions } = printed(await stackOf(UNIT))
    const { stderr } = run(instructions[0].commands.join('\n'), { terragrunt }, writeFiles(temporaryDirectory(), UNIT))
    expect(stderr).toBe(`got: ${words}\nStopped. This needs Terraform 1.5.7.\n`)
  })

  it('is given the parts of a backend template that it does not work out itself', async () => {
    const remoteState = 'remote_state {\nbackend = "s3"\nconfig = { bucket = run_cmd("bucket") }\n}\n'
    const files = { 'app/main.tf': 'terraform {\nbackend "s3" {}\n}\n', 'app/terragrunt.hcl': remoteState }
    const { commands } = printed(await stackOf(files, { backend: { bucket: 'states', key: '{path}' } }))
    expect(commands).toContain('-reconfigure -backend-config=key=app ||')
  })
})

describe('the rollback', () => {
  it('has the backend’s settings, and no credential', async () => {
    const settings = `region = "eu-west-1"\nprofile = "prod"\nendpoints = { s3 = "s3.example.com", dynamodb = "http://db.example.com" }
      kms_key_id = "alias/state"\nacl = "private"\ndynamodb_table = "locks"\nsecret_key = "hunter2"`
    const stack = await stackOf({ 'app/main.tf': backend(settings) })
    const { restore, commands } = printed(stack)
    const connection = '--region=eu-west-1 --profile=prod --endpoint-url='
    expect(JSON.stringify(stack)).not.toContain('hunter2')
    expect(commands).toContain(`head-object ${connection}https://s3.example.com`)
    expect(restore).toContain(`copy-object ${connection}https://s3.example.com`)
    expect(restore).toContain('--server-side-encryption=aws:kms --ssekms-key-id=alias/state --acl=private')
    expect(restore).toContain(`delete-item ${connection}http://db.example.com --table-name=locks`)
  })

  it('stores no endpoint that holds a login', async () => {
    const stack = await stackOf({ 'app/main.tf': backend('endpoint = "https://me:hunter2@s3.example.com"') })
    expect(JSON.stringify(stack)).not.toContain('hunter2')
  })

  it('leaves DynamoDB out where the backend names no table', async () => {
    const { restore, text } = printed(await stackOf(APP))
    expect(restore + text).not.toMatch(/dynamodb|lock.table|--acl/i)
  })

  it('asks for what an earlier release did not store, before it copies anything', async () => {
    const old = { backendSetup: undefined, runSettings: undefined, varFiles: ['app/a.tfvars.example'] }
    const { restore, commands, text } = printed(withCode(await stackOf(APP), old))
    const calls = (env: object) =>
      run(restore, { aws: 'echo "$2" >&2' }, undefined, { STATE_VERSION_ID: '1', ...env }).stderr
    expect(text).toContain('An earlier tfleet scanned this stack')
    expect(commands).not.toContain('example')
    expect(calls({ STATE_ACL: '' })).toMatch(/^[^\n]*STATE_LOCK_TABLE[^\n]*\n$/)
    expect(calls({ STATE_ACL: '', STATE_LOCK_TABLE: '' })).toMatch(/copy-object\n$/)
    expect(calls({ STATE_ACL: '', STATE_LOCK_TABLE: 'locks' })).toMatch(/copy-object\ndelete-item\n$/)
  })
})

describe('the repo’s own commands', () => {
  const commands = { plan: 'make plan ENV={variant} DIR="{path}"', apply: 'make apply ENV={variant}' }

  it('replace tfleet’s, but for the backup, and the step says what is not checked', async () => {
    const step = printed(await stackOf(APP, { commands, variants: ['prod'], env: { STAGE: '{variant}' } }))
    expect(step.commands).toMatch(/head-object.*cd \.\/app && make apply ENV=prod\) \|\| stop/s)
    expect(step.commands).not.toMatch(/terraform|STAGE/)
    expect(step.text).toContain('cannot check which state is selected')
  })

  it.each([
    ['has no value', 'app', {}],
    ['would be interpreted', '$(touch ran)', { variants: ['prod'] }],
  ])('stop where a placeholder %s', async (_, path, settings) => {
    const files = { [`${path}/main.tf`]: backend() }
    const { instructions } = printed(await stackOf(files, { commands, ...settings }))
    const folder = writeFiles(temporaryDirectory(), files)
    const { status, stdout, stderr } = run(instructions[1].commands.join('\n'), { make: 'echo ran' }, folder)
    expect([status, stdout, stderr]).toEqual([1, '', expect.stringContaining('Run the plan command by hand')])
  })

  it('leave the apply to CI, with the backup before the merge', async () => {
    const step = printed(await stackOf(APP, { commands: { apply_on_merge: true } }))
    expect(step.commands).not.toContain('terraform apply')
    expect(step.text).toMatch(/note the state’s version id.*Merge the changes.*Once CI has applied/s)
  })

  it.each([
    [{ plan: 'make plan' }, 'give apply or apply_on_merge as well as plan'],
    [{ apply: 'make apply' }, 'give plan as well as apply'],
    [{ plan: 'a', apply: 'b', apply_on_merge: true }, 'not both'],
    [{ plan: 'make {env}', apply: 'b' }, '{env} is not a placeholder'],
  ])('are refused as %j', (given, message) => {
    const text = JSON.stringify({ repos: [{ source: 'live', commands: given }] })
    expect(() => parseConfigFile('tfleet.yaml', text)).toThrow(message)
  })
})

it('selects no workspace on HCP Terraform, and says that the state is neither checked nor backed up', async () => {
  const cloud = 'terraform {\ncloud {\norganization = "acme"\nworkspaces { name = "app" }\n}\n}\n'
  const { commands, text } = printed(await stackOf({ 'app/main.tf': cloud }))
  expect(commands).not.toMatch(/workspace|aws |-reconfigure/i)
  expect(text).toMatch(/cannot check which state.*back it up yourself/s)
})

it('checks for the pinned release where a step leaves the binary alone, and lets a plan have changes', async () => {
  const stack = await stackOf({ ...APP, 'app/.opentofu-version': '1.7.3' })
  const { commands } = printed(stack, { before: null, after: null, expectsChanges: true })
  expect(commands).toContain("tofu version | grep -Fw 'OpenTofu v1.7.3'")
  expect(commands).toContain('tofu plan -input=false || stop\n')
})

it('keeps names with shell characters as text', async () => {
  const name = `it's $(touch ran) \`touch ran\`;c`
  const files = { [`${name}/main.tf`]: 'terraform {\nbackend "s3" {}\n}\n', [`${name}/${name}.tfvars`]: '' }
  const stack = await stackOf(files, { backend: { bucket: 'states', key: '{path}' }, var_files: '*.tfvars' })
  const folder = writeFiles(temporaryDirectory(), files)
  const answer = `printf '%s\\n' "$@" >&2; echo Terraform v1.9.8; echo '"lineage": "a"'`
  const { status, stderr } = run(
    printed(stack).instructions.at(-1).commands.join('\n'),
    { terraform: answer, aws: answer },
    folder,
  )
  expect(stderr.split('\n')).toEqual(
    expect.arrayContaining([`-backend-config=key=${name}`, `-var-file=${name}.tfvars`, `--key=${name}`, 'apply']),
  )
  expect([status, existsSync(join(folder, name, 'ran'))]).toEqual([0, false])
})

it('ends a script at the first block that fails, but leaves an interactive shell open', async () => {
  const [first] = printed(await stackOf(APP)).instructions
  const script = `${first.commands.join('\n')}\necho "went on after $?"`
  const folder = writeFiles(temporaryDirectory(), { ...APP, script })
  const programs = { terraform: 'echo Terraform v1.5.70' }
  expect(run(script, programs, folder)).toMatchObject({ status: 1, stdout: '' })
  expect(run('sh -i +m <script', programs, folder).stdout).toBe('went on after 1\n')
})

it('tells example files from real ones by their names', () => {
  const examples = ['a/terraform.tfvars.example', 'example.tfvars', 'prod-sample.tfvars.json', 'backend.hcl.tpl']
  const real = ['example.com.tfvars', 'sample-app.tfbackend', 'launch-template.tfvars', 'example/prod.tfvars']
  expect([...examples, ...real].filter(isExampleFile)).toEqual(examples)
})
