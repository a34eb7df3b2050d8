import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CreateBucketCommand } from '@aws-sdk/client-s3'
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, vi } from 'vitest'
import { migrationOf, progressOf } from '@/lib/upgrades'
import { localCall, moved, renamed, resource, variable } from '../modules/support'
import { useEnvironment } from '../sources/settings'
import { tfleet } from '../support/cli'
import { scanConfig } from '../support/fleet'
import { git, importReleases, makeRepo } from '../support/git'
import { verdictsOf, wavesOf } from '../support/readiness'
import { type Seaweed, startSeaweed } from '../support/seaweed'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { type RealTerraform, realTerraform, succeeds } from '../support/terraform'
import { CALL_CASES } from '../upgrades/module/call-cases'

const SLOW = 600_000
const BUCKET = 'module-target'
const URL = 'https://git.example.com/modules/svc.git'
const TARGET = 'module:git.example.com/modules/svc@latest'

const sized = (size: string): string =>
  variable('size', `default = "${size}"`) + resource('disk', 'triggers = { size = var.size }')

/** 2 renames a resource. 3 deletes that block, moves the resource into a module, and changes a default. */
const TAGS = {
  'v1.0.0': { 'main.tf': sized('small') + resource('old') },
  'v2.0.0': { 'main.tf': sized('small') + resource('new') + renamed('old', 'new') },
  'v3.0.0': {
    'main.tf': sized('large') + localCall('kid') + moved('null_resource.new', 'module.kid.null_resource.new'),
    'kid/main.tf': resource('new'),
  },
}

let seaweed: Seaweed
let terraform: RealTerraform
beforeAll(async () => {
  seaweed = await startSeaweed()
  terraform = realTerraform(seaweed)
})
afterAll(() => seaweed?.stop())
beforeEach(() => useEnvironment({ AWS_ACCESS_KEY_ID: seaweed.accessKey, AWS_SECRET_ACCESS_KEY: seaweed.secretKey }))
afterEach(() => vi.unstubAllEnvs())

it.each(CALL_CASES)('Terraform agrees about $name', async ({ root, child, fault }) => {
  const folder = writeFiles(temporaryDirectory(), {
    'main.tf': root,
    'm/main.tf': child,
    '.terraform-version': '1.9.8',
  })
  const { exitCode, output } = await terraform.shell(folder, 'terraform init', 'terraform plan')
  expect(exitCode, output).toBe(fault ? 1 : 0)
  if (fault) expect(output).toMatch(/Error: (Missing required|Unsupported a|Provider configuration not present)/)
})

it(
  'destroys nothing when the patches of a module target are applied, wave by wave',
  async () => {
    await seaweed.client.send(new CreateBucketCommand({ Bucket: BUCKET }))
    const root = temporaryDirectory()
    const [live, svc, config] = ['live', 'svc.git', 'tfleet.yaml'].map((name) => join(root, name))
    importReleases(
      makeRepo({}, svc),
      Object.entries(TAGS).map(([tag, files]) => ({ tag, files })),
    )
    const backend = (name: string, version: string) =>
      terraform.backend(version, { bucket: BUCKET, key: `${name}.tfstate` })
    const plain = (name: string, version: string, ref: string, inputs: string) => ({
      [`${name}/.terraform-version`]: version,
      [`${name}/main.tf`]: `${backend(name, version)}module "svc" {\n  source = "git::${URL}?ref=${ref}"\n${inputs}\n}\n`,
    })
    makeRepo(
      {
        ...plain('behind', '1.5.7', 'v1.0.0', 'size = "small"'),
        ...plain('near', '1.9.8', 'v2.0.0', 'size = "small"'),
        ...plain('relies', '1.9.8', 'v2.0.0', ''),
        'unit/.terraform-version': '1.9.8',
        'unit/backend.tf': backend('unit', '1.9.8'),
        'unit/terragrunt.hcl': `terraform {\n  source = "git::${URL}?ref=v1.0.0"\n}\ninputs = { size = "small" }\n`,
        '.gitignore': '.terraform/\n.terragrunt-cache/\n',
      },
      live,
    )
    const states = [{ source: `s3://${BUCKET}`, endpoint: seaweed.endpoint }]
    writeFiles(root, {
      'tfleet.yaml': JSON.stringify({ repos: ['live'], states, modules: { offline: true, mirrors: { [URL]: svc } } }),
    })
    const shell = (...commands: string[]) => succeeds(terraform.shell(live, ...commands))
    await shell(`git config --global url.file://${svc}.insteadOf ${URL}`)
    for (const name of ['behind', 'near', 'relies']) await shell(`cd ${name}`, 'terraform init', 'terraform apply')
    await shell('cd unit', 'terragrunt apply')

    const assess = async () => (await scanConfig(config)).assess(TARGET)
    const before = await assess()
    expect(verdictsOf(before)).toEqual({
      behind: 'needs-work',
      near: 'ready',
      relies: 'needs-work',
      unit: 'needs-work',
    })
    expect(wavesOf(before)).toEqual([
      ['behind v2.0.0', 'near v3.0.0', 'relies v3.0.0', 'unit v2.0.0'],
      ['behind v3.0.0', 'unit v3.0.0'],
    ])

    // Both blockers are real: going straight to the target destroys an object.
    for (const name of ['behind', 'relies']) {
      const file = `${name}/main.tf`
      const code = readFileSync(join(live, file), 'utf8')
      writeFiles(live, { [file]: code.replace(/ref=v\d/, 'ref=v3') })
      expect(await shell(`cd ${name}`, 'terraform init', 'terraform plan')).toContain('1 to destroy')
      writeFiles(live, { [file]: code })
    }

    const migration = migrationOf(before, 'Upgrade', new Date())
    writeFiles(root, { 'plan.json': JSON.stringify(migration) })
    for (const { number, steps } of migration.plan.waves) {
      const env = {
        AWS_ACCESS_KEY_ID: seaweed.accessKey,
        AWS_SECRET_ACCESS_KEY: seaweed.secretKey,
        AWS_EC2_METADATA_DISABLED: 'true',
      }
      const { stdout } = await tfleet(['patch', '--plan', 'plan.json', '--wave', String(number)], { cwd: root, env })
      git(live, ['apply'], stdout)
      for (const { stack } of steps) {
        const { name } = before.view.byId.get(stack)!
        const program = name === 'unit' ? 'terragrunt' : 'terraform'
        const output = await shell(`cd ${name}`, `${program} init`, `${program} plan`, `${program} apply`)
        expect(output, name).toMatch(
          name === 'relies' ? /No changes/ : /has moved to[^]*0 to add, 0 to change, 0 to destroy/,
        )
        expect(output, name).toContain('0 added, 0 changed, 0 destroyed')
      }
    }

    const after = await assess()
    expect(verdictsOf(after)).toEqual({ behind: 'done', near: 'done', relies: 'needs-work', unit: 'done' })
    const statuses = progressOf(migration, after.view).waves.map(({ steps }) => steps.map(({ status }) => status))
    expect(statuses).toEqual([
      ['confirmed', 'confirmed', 'todo', 'confirmed'],
      ['confirmed', 'confirmed'],
    ])
  },
  SLOW,
)
