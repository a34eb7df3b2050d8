import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { openDatabase } from '@/lib/store/open'
import { tfleet } from '../support/cli'
import { writeFleet } from '../support/fleet'
import { makeRepo, serveRepos } from '../support/git'
import { query } from '../support/postgres'
import { backendOf, fleetOf, stateOf } from '../support/readiness'
import { appRoutes } from '../support/routes'
import { builtCli, startServer } from '../support/server'
import { temporaryDirectory } from '../support/temporary'

const PLANTED = /hush-[a-z]+/g
/** An identifier, which is stored. Finding it shows that a place is really searched. */
const MARKER = 'visible-name'

function stateWithSecrets(): string {
  const state = JSON.parse(stateOf(MARKER, '1.5.7', { hasResource: true, reads: ['unit'], holds: ['check'] }))
  const [read, managed] = state.resources
  Object.assign(read.instances[0].attributes.config.value, { access_key: 'hush-access', secret_key: 'hush-remote' })
  read.instances[0].attributes.outputs = { value: { password: 'hush-read' } }
  Object.assign(managed.instances[0], {
    attributes: { id: 'hush-id', password: 'hush-attribute' },
    private: 'hush-private',
  })
  state.outputs = { password: { value: 'hush-output', type: 'string', sensitive: true } }
  state.check_results[0].objects = [{ failure_messages: ['hush-failure'] }]
  return JSON.stringify(state)
}

const FILES = {
  [`${MARKER}/main.tf`]: `${backendOf(MARKER)}
variable "password" { default = "hush-default" }
locals { token = "hush-local" }
provider "aws" { secret_key = "hush-provider" }
resource "null_resource" "this" { triggers = { token = "hush-argument" } }
module "private" { source = "git::https://user:hush-url@git.example.com/private.git?ref=v1&sshkey=hush-key" }
module "bare" { source = "hush-bare@github.com/a/b" }
module "slash" { source = "https:/user:hush-slash@git.example.com/a.zip" }
module "path" { source = "git::https://user:1/hush-path@git.example.com/a.git" }
module "hash" { source = "git::https://user:hush-hash#hush-tail@git.example.com/a.git" }
module "query" { source = "git::https://git.example.com/a.git?ref=v1?sshkey=hush-query" }
module "archive" { source = "https://files.example.com/hush-archive/a.zip" }
variable "names" {
  sensitive = true
  default   = ["hush-name"]
}
resource "null_resource" "named" { for_each = toset(nonsensitive(var.names)) }
data "terraform_remote_state" "unit" {
  backend = "s3"
  config  = { bucket = "states", key = "unit.tfstate", secret_key = "hush-config" }
}
`,
  [`${MARKER}/terraform.tfvars`]: 'password = "hush-tfvars"\n',
  'unit/main.tf': 'variable "password" {}\nterraform {\n  backend "s3" {}\n}\n',
  'unit/terragrunt.hcl': `remote_state {
  backend = "s3"
  config  = { bucket = "states", key = "unit.tfstate", secret_key = "hush-backend" }
}
inputs = { password = "hush-input" }
`,
  'broken/main.tf': `${backendOf('broken')}password = hush-syntax "hush-unclosed\n`,
}

it('keeps planted secrets out of the database, logs, pages and exports', async () => {
  const secretState = stateWithSecrets()
  const states = {
    'cut.tfstate': secretState.slice(0, secretState.indexOf('hush-attribute') + 20),
    'bad.tfstate': '{"version": 4, "terraform_version": "1.5.7", "outputs": hush-malformed\n}\n',
    'notes.txt': 'hush-unrelated',
  }
  const git = await serveRepos({ remote: makeRepo({ 'other/main.tf': backendOf('other') }) })
  git.login = 'user:hush-login'
  onTestFinished(git.stop)
  const withLogin = git.url.replace('://', `://${git.login}@`)
  const config = `target: 1.9.8\nrepos: [live, "${withLogin}/remote.git", "${withLogin}/missing.git"]`
  const file = writeFleet(
    fleetOf({ [MARKER]: { version: '1.5.7', state: secretState }, unit: '1.3.9' }, { files: FILES, states, config }),
  )
  const dataDir = join(temporaryDirectory(), 'data')
  const options = { cwd: dirname(file), env: { TFLEET_LOG_LEVEL: 'debug', no_proxy: '*' } }
  const server = await startServer(['--data-dir', dataDir], options)
  onTestFinished(async () => void (await server.stop()))
  const get = async (path: string) => (await fetch(server.url + path)).text()

  await fetch(`${server.url}/api/v1/migrations`, { method: 'POST', body: '{"name": "plan", "target": "1.9.8"}' })
  const ids: string[] = JSON.parse(await get('/api/v1/report')).stacks.map(({ id }: { id: string }) => id)
  const paths = appRoutes()
    .filter(({ method }) => method === 'GET')
    .flatMap(({ path }) =>
      path.includes('{id}') ? ids.map((id) => path.replace('{id}', id)) : path.replace('{name}', 'plan'),
    )
  const exports = REPORT_FORMATS.map((format) => `/api/v1/report?format=${format}`)
  const commands = [await tfleet(['scan', '--data-dir', dataDir], options), await tfleet(['check'], options)]
  const places: Record<string, string> = {
    pages: (await Promise.all(paths.map(get))).join(),
    exports: (await Promise.all(exports.map(get))).join(),
    // Postgres compresses long values, which would hide a secret from the search of its files.
    rows: await everyRow(join(dataDir, 'database')),
  }
  const logs = JSON.stringify([commands, await server.stop()])
  places.files = readdirSync(join(dataDir, 'database'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
    .join()

  expect([logs.includes('missing.git'), logs.match(PLANTED)]).toEqual([true, null])
  for (const [place, text] of Object.entries(places)) {
    expect([place, text.includes(MARKER), text.match(PLANTED)]).toEqual([place, true, null])
  }
})

async function everyRow(directory: string): Promise<string> {
  const { url, close } = await openDatabase({
    kind: 'embedded',
    directory,
    keeperCommand: [builtCli(), 'embedded-database'],
  })
  const tables = await query(
    url,
    "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('public', 'pgboss')",
  )
  const rows = await Promise.all(
    tables.map((table) => query(url, `SELECT * FROM ${table.schemaname}."${table.tablename}"`)),
  )
  await close()
  return JSON.stringify(rows)
}
