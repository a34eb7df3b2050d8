import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CreateBucketCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
import { findMigration, saveMigration } from '@/lib/store/saved-migrations'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import { useEnvironment } from '../../sources/settings'
import { openStore } from '../../support/database'
import { loadConfig, scanConfig } from '../../support/fleet'
import { startPostgres } from '../../support/postgres'
import { type Seaweed, startSeaweed } from '../../support/seaweed'
import { type Files, temporaryDirectory, writeFiles } from '../../support/temporary'
import { type RealTerraform, realTerraform, succeeds } from '../../support/terraform'
import { createVersionedBucket, readObject, turnOnVersioning } from './buckets'
import { notedVersion, printedStep } from './printed-steps'
import { backendBlock, connection, MAIN, pinOf, TEAM_FOLDERS } from './team-repo'

const [OLD, NEW, TOFU] = ['1.5.7', '1.9.8', 'tofu-1.9.1']
const SLOW = { timeout: 1_200_000 }

let seaweed: Seaweed
let terraform: RealTerraform
beforeAll(async () => {
  seaweed = await startSeaweed()
  terraform = realTerraform(seaweed)
})
afterAll(() => seaweed?.stop())
beforeEach(() => useEnvironment({ AWS_ACCESS_KEY_ID: seaweed.accessKey, AWS_SECRET_ACCESS_KEY: seaweed.secretKey }))
afterEach(() => vi.unstubAllEnvs())

/** A folder with tfleet.yaml and, in `live`, a repo. */
function workplace(bucket: string | null, settings: object = {}) {
  const states = bucket ? [{ source: `s3://${bucket}`, endpoint: seaweed.endpoint }] : []
  const root = writeFiles(temporaryDirectory(), {
    'tfleet.yaml': JSON.stringify({ repos: [{ source: 'live', ...settings }], states }),
  })
  const [repo, config] = [join(root, 'live'), join(root, 'tfleet.yaml')]
  const paste = (text: string, env = {}) => terraform.paste(repo, text, env)
  return {
    repo,
    config,
    paste,
    stepOf: async (name: string, target: string) => printedStep((await scanConfig(config)).assess(target), name),
    /** Each block must work, in a shell of its own. */
    async run(blocks: string[], env = {}) {
      let output = ''
      for (const block of blocks) output += await succeeds(paste(block, env))
      return output
    },
  }
}

describe('a repo with workspaces, split and templated backends, units and a stack file', () => {
  const folders = Object.entries(TEAM_FOLDERS)
  let place: ReturnType<typeof workplace>
  const checkOut = (folder: string, release: string) =>
    writeFiles(join(place.repo, folder), {
      ...TEAM_FOLDERS[folder].files(connection(seaweed, release)),
      ...pinOf(release),
    })

  beforeAll(async () => {
    place = workplace('team', { paths: folders.map(([match, { settings }]) => ({ match, ...settings })) })
    for (const bucket of ['team', 'team-development']) await createVersionedBucket(seaweed.client, bucket)
    await Promise.all(
      folders.map(([folder, { firstApply }]) => succeeds(terraform.shell(checkOut(folder, OLD), firstApply))),
    )
  }, SLOW.timeout)

  it('stops before any plan where a value is unset, or selects another state', SLOW, async () => {
    const [unit, templated] = [await place.stepOf('units/app [blue]', NEW), await place.stepOf("it's templated", NEW)]
    const cases = [
      [unit, {}, 'STATE_BUCKET: parameter not set'],
      [templated, {}, 'TF_VAR_replicas: parameter not set'],
      [unit, { STATE_BUCKET: 'team-development' }, 'The selected state is not the one that tfleet scanned'],
    ] as const
    for (const [{ before }, env, message] of cases) {
      const { exitCode, output } = await place.paste(before[0], env)
      expect([exitCode === 0, output]).toEqual([false, expect.stringContaining(message)])
      expect(output).not.toContain('Refreshing state')
    }
  })

  it('makes no state for a workspace that does not exist', SLOW, async () => {
    const { before } = await place.stepOf('ws [prod]', NEW)
    expect((await place.paste(before[0].replace('TF_WORKSPACE=prod', 'TF_WORKSPACE=gone'))).exitCode).toBe(1)
    const { Contents = [] } = await seaweed.client.send(
      new ListObjectsV2Command({ Bucket: 'team', Prefix: 'env:/gone' }),
    )
    expect(Contents).toEqual([])
  })

  it('applies nothing with the wrong binary, or after a plan that is not clean', SLOW, async () => {
    const { after, location } = await place.stepOf("it's templated", NEW)
    const state = await readObject(seaweed.client, location)
    // The last block alone, from a caller that tests its result. There a shell ignores `set -e`.
    const apply = (replicas: string) => place.paste(`( ${after.at(-1)} ) || echo failed`, { TF_VAR_replicas: replicas })
    expect((await apply('2')).output).toMatch(/^failed\n.*This needs Terraform 1.9.8/s)
    checkOut("it's templated", NEW)
    const { output } = await apply('0')
    checkOut("it's templated", OLD)
    expect(output).toMatch(/2 to destroy.*failed\n.*Stopped. The plan failed, or is not clean/s)
    expect(await readObject(seaweed.client, location)).toBe(state)
  })

  it(
    'is upgraded by the printed commands, ticks off a saved migration, and is rolled back',
    SLOW,
    async ({ onTestFinished }) => {
      const postgres = await startPostgres()
      onTestFinished(postgres.stop)
      const store = await openStore(await postgres.createDatabase())
      const rescan = async () => {
        await store.scan(loadConfig(place.config))
        return store.assessment(NEW)
      }
      const assessment = await rescan()
      await saveMigration(store.db, migrationOf(assessment, 'rehearsal', new Date()), null)
      const statuses = async () => {
        const { view } = await rescan()
        const { waves } = progressOf((await findMigration(store.db, 'rehearsal'))!, view)
        return Object.fromEntries(
          waves.flatMap(({ steps }) => steps).map(({ step, status }) => [view.nameOf(step.stack), status]),
        )
      }
      const teams = await Promise.all(
        folders.map(async ([folder, { stacks }]) => ({
          folder,
          stacks: await Promise.all(
            Object.entries(stacks).map(async ([name, env]) => {
              const printed = printedStep(assessment, name)
              return { name, env, ...printed, state: await readObject(seaweed.client, printed.location), output: '' }
            }),
          ),
        })),
      )
      const all = teams.flatMap(({ stacks }) => stacks)
      const allAre = (status: string) => Object.fromEntries(all.map(({ name }) => [name, status]))
      const inEveryFolder = (work: (stack: (typeof all)[number]) => Promise<unknown>) =>
        Promise.all(
          teams.map(async ({ stacks }) => {
            for (const stack of stacks) await work(stack)
          }),
        )
      const keys = async () =>
        (await seaweed.client.send(new ListObjectsV2Command({ Bucket: 'team' }))).Contents!.map(({ Key }) => Key)
      const keysBefore = await keys()
      expect(await statuses()).toEqual(allAre('todo'))

      await inEveryFolder(({ before, env }) => place.run(before, env))
      for (const { folder } of teams) checkOut(folder, NEW)
      expect(await statuses()).toEqual(allAre('pinned'))

      // As one script, from a shell that was left in another workspace.
      await inEveryFolder(async (stack) => {
        stack.output = await place.run([stack.after.join('\n')], { ...stack.env, TF_WORKSPACE: 'other' })
      })
      expect(await statuses()).toEqual(allAre('confirmed'))
      for (const { name, output, location, state } of all) {
        expect(output, name).not.toMatch(/Stopped|OpenTofu/)
        const [old, now] = [state, await readObject(seaweed.client, location)].map((text) => JSON.parse(text))
        const ids = ({ resources }) => resources[0].instances.map(({ attributes }) => attributes.id)
        expect([now.terraform_version, ids(now)], name).toEqual([NEW, ids(old)])
      }

      for (const { folder } of teams) checkOut(folder, OLD)
      await inEveryFolder(({ rollback, env, output }) => place.run(rollback, { ...env, ...notedVersion(output) }))
      for (const { name, location, state } of all) expect(await readObject(seaweed.client, location), name).toBe(state)
      expect(await statuses()).toEqual(allAre('todo'))
      expect(await keys()).toEqual(keysBefore)
    },
  )
})

/** One stack, `app`, applied with 1.9.8. Its files are the same for OpenTofu. */
async function appliedApp(
  place: ReturnType<typeof workplace>,
  bucket: string,
  more: Files = {},
  program = 'terraform',
) {
  const backend = backendBlock(`bucket = "${bucket}"\nkey = "app.tfstate"\n${connection(seaweed, NEW)}`)
  const folder = writeFiles(join(place.repo, 'app'), { 'main.tf': MAIN + backend, ...pinOf(NEW), ...more })
  await succeeds(terraform.shell(folder, `${program} init`, `${program} apply`))
  return folder
}

it.each([
  ['terraform', {}],
  ['terragrunt', { 'terragrunt.hcl': 'inputs = { replicas = 2 }\n' }],
])(
  'switches from %s to OpenTofu with the same provider versions, and back by the rollback',
  SLOW,
  async (program, more) => {
    const place = workplace(`${program}-switch`)
    await createVersionedBucket(seaweed.client, `${program}-switch`)
    const folder = await appliedApp(place, `${program}-switch`, more, program)
    const lockFile = () => readFileSync(join(folder, '.terraform.lock.hcl'), 'utf8')
    const { before, after, rollback, location } = await place.stepOf('app', TOFU)
    const [state, lock] = [await readObject(seaweed.client, location), lockFile()]

    await place.run(before)
    writeFiles(folder, pinOf(TOFU))
    // The first block twice, as someone might.
    const output = await place.run([after[0], ...after])
    expect(lockFile()).toMatch(/"registry.opentofu.org\/hashicorp\/null" \{\s+version += "2.1.2"\s+hashes/)
    expect(lockFile()).not.toContain('registry.terraform.io')
    expect(await readObject(seaweed.client, location)).toContain('registry.opentofu.org/hashicorp/null')

    writeFiles(folder, { ...pinOf(NEW), '.terraform.lock.hcl': lock })
    await place.run(rollback, notedVersion(output))
    expect(await readObject(seaweed.client, location)).toBe(state)
  },
)

it('gives OpenTofu the variables that decide its backend', SLOW, async () => {
  const place = workplace('early', { vars: { stage: 'prod' }, var_files: 'bucket.tfvars' })
  await createVersionedBucket(seaweed.client, 'early')
  const backend = backendBlock(`bucket = var.bucket\nkey = "\${var.stage}.tfstate"\n${connection(seaweed, TOFU)}`)
  const main = `variable "bucket" {}\nvariable "stage" {}\n${backend}output "stage" { value = var.stage }\n`
  writeFiles(join(place.repo, 'app'), { 'main.tf': main, 'bucket.tfvars': 'bucket = "early"\n', ...pinOf(TOFU) })
  const variables = '-var-file=bucket.tfvars -var stage=prod'
  await place.run([`cd app && tofu init ${variables} && tofu apply ${variables}`])
  const { before } = await place.stepOf('app', 'tofu-1.11.5')
  expect(await place.run(before, { TF_VAR_stage: 'prod' })).toContain('No changes')
})

it('applies nothing until the bucket keeps versions, also where no bucket was scanned', SLOW, async () => {
  const place = workplace(null)
  await seaweed.client.send(new CreateBucketCommand({ Bucket: 'unversioned' }))
  const folder = await appliedApp(place, 'unversioned')
  const { after, rollback, location } = await place.stepOf('app', TOFU)
  const state = await readObject(seaweed.client, location)
  writeFiles(folder, pinOf(TOFU))

  const refused = await place.paste(after.join('\n'))
  expect(refused).toEqual({ exitCode: 1, output: expect.stringContaining('The bucket keeps no versions') })
  expect(await readObject(seaweed.client, location)).toBe(state)

  await turnOnVersioning(seaweed.client, 'unversioned')
  const output = await place.run(after.slice(-1))
  expect(await readObject(seaweed.client, location)).not.toBe(state)
  expect((await place.paste(rollback[0])).output).toContain('STATE_VERSION_ID: parameter not set')
  await place.run([rollback[0]], notedVersion(output))
  expect(await readObject(seaweed.client, location)).toBe(state)
})

it('applies nothing to a copy of the scanned state, which has the same lineage', SLOW, async () => {
  const place = workplace('original')
  for (const bucket of ['original', 'copied']) await createVersionedBucket(seaweed.client, bucket)
  const folder = await appliedApp(place, 'original')
  const { after, location } = await place.stepOf('app', TOFU)
  const copy = (await readObject(seaweed.client, location)).replace(/"serial": \d+/, '"serial": 40')
  await seaweed.client.send(new PutObjectCommand({ Bucket: 'copied', Key: location.key, Body: copy }))
  const main = readFileSync(join(folder, 'main.tf'), 'utf8').replace('"original"', '"copied"')
  writeFiles(folder, { ...pinOf(TOFU), 'main.tf': main })

  expect((await place.paste(after.join('\n'))).output).toContain('The selected state is not s3://original/app.tfstate')
  expect(await readObject(seaweed.client, { ...location, bucket: 'copied' })).toBe(copy)
})

it('runs the repo’s own commands, on the state that their init selects', SLOW, async () => {
  const commands = {
    folder: '/',
    init: 'sh tf {path} init -reconfigure',
    plan: 'sh tf {path} plan',
    apply: 'sh tf {path} apply && echo applied',
  }
  const place = workplace('wrapped', { commands })
  await createVersionedBucket(seaweed.client, 'wrapped')
  const folder = await appliedApp(place, 'wrapped')
  writeFiles(place.repo, { tf: 'echo "wrapper: $2"; cd "$1" && shift && tofu "$@"\n' })
  const { after, location } = await place.stepOf('app', TOFU)
  writeFiles(folder, pinOf(TOFU))

  const output = await place.run([after[0], after.at(-1)!])
  expect(output).toMatch(/wrapper: init.*STATE_VERSION_ID=.*wrapper: apply.*\napplied\nwrapper: plan/s)
  expect(await readObject(seaweed.client, location)).toContain('registry.opentofu.org')
})
