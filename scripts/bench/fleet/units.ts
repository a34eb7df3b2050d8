import { posix } from 'node:path'
import { required } from '@/lib/common/collections'
import { MODULE_HOST } from '@/lib/sample/files'
import { stateFile } from '@/lib/sample/state-file'
import { ERAS, MODULES } from './module-repo'
import {
  type Account,
  accountAt,
  codeOwners,
  instanceCount,
  instancesOf,
  type Planted,
  TARGET,
  type Write,
} from './organisation'
import type { Random } from './random'

export const UNIT_REPO = 'live'
export const UNIT_BUCKET = 'example-live-state'
const ERA_CYCLE = [ERAS.new, ERAS.old, ERAS.middle, ERAS.new, ERAS.new]
/** These exist once in an account, and depend on nothing. Every other unit has two dependencies. */
const GLOBAL_MODULES = ['iam', 'dns']
const CELL_MODULES = Object.keys(MODULES).filter((name) => !GLOBAL_MODULES.includes(name))

const ROOT_FILE = `locals {
  environment = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.environment
}

remote_state {
  backend = "s3"
  generate = {
    path      = "backend.tf"
    if_exists = "overwrite_terragrunt"
  }
  config = {
    bucket = "${UNIT_BUCKET}"
    key    = "\${path_relative_to_include()}/terraform.tfstate"
    region = "eu-west-1"
  }
}

inputs = {
  environment = local.environment
}
`

interface Unit {
  path: string
  environment: string
  version: string
  /** Paths from the top of the repo. */
  needs: string[]
}

/** Writes the Terragrunt repo and its states, and returns the number of dependencies. */
export function writeUnits(count: number, random: Random, write: Write, planted: Planted): number {
  const accounts: Account[] = []
  let [remaining, dependencies] = [count, 0]
  while (remaining > 0) {
    const era = required(ERA_CYCLE[accounts.length % ERA_CYCLE.length])
    const account = accountAt(accounts.length, random)
    const usual = random.pick(era.versions)
    const units = unitsOf(account, usual, era.versions, random).slice(0, remaining)
    write(`${UNIT_REPO}/${account.name}/.terraform-version`, `${usual}\n`)
    for (const environment of new Set(units.map((unit) => unit.environment)))
      write(`${UNIT_REPO}/${account.name}/${environment}/env.hcl`, `locals {\n  environment = "${environment}"\n}\n`)
    for (const unit of units) {
      const { path, version, needs } = unit
      const size = instanceCount(random)
      const resources = instancesOf(required(MODULES[posix.basename(path)]), size)
      write(`${UNIT_REPO}/${path}/terragrunt.hcl`, unitFile(unit, random.pick(era.tags), size))
      if (version !== usual) write(`${UNIT_REPO}/${path}/.terraform-version`, `${version}\n`)
      write(`buckets/${UNIT_BUCKET}/${path}/terraform.tfstate`, stateFile(path, { version, resources }))
      planted.set(path, era !== ERAS.new ? 'needs-work' : version === TARGET ? 'done' : 'ready')
      dependencies += needs.length
    }
    accounts.push(account)
    remaining -= units.length
  }
  write(`${UNIT_REPO}/root.hcl`, ROOT_FILE)
  write(`${UNIT_REPO}/CODEOWNERS`, codeOwners(accounts))
  return dependencies
}

/** Each unit comes after those that it needs, so the list can be cut anywhere. */
function unitsOf({ name, cells }: Account, usual: string, versions: string[], random: Random): Unit[] {
  const globals = GLOBAL_MODULES.map((module) => `${name}/global/${module}`)
  const units: Unit[] = globals.map((path) => ({ path, environment: 'global', version: usual, needs: [] }))
  const modules = CELL_MODULES.filter((_, index) => index < 2 || random.chance(0.85))
  // The same design is deployed to each cell. What comes early in it is the more likely to be needed.
  const design = modules.map((_, index) =>
    random.several(modules.slice(0, index < 2 ? 0 : Math.ceil(index / 2) + 1), 2),
  )
  for (const { environment, folder } of cells) {
    const ahead = environment === 'dev' ? 0.6 : 0.12
    for (const [index, module] of modules.entries()) {
      const needs = required(design[index]).map((need) => `${folder}/${need}`)
      const version = random.chance(ahead) ? random.pick(versions.slice(versions.indexOf(usual))) : usual
      units.push({ path: `${folder}/${module}`, environment, version, needs: needs.length > 0 ? needs : globals })
    }
  }
  return units
}

function unitFile({ path, needs }: Unit, tag: string, size: number): string {
  const blocks = needs.map(
    (need) =>
      `dependency "${posix.basename(need)}" {\n  config_path = "${posix.relative(`/${path}`, `/${need}`)}"\n}\n\n`,
  )
  return `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "git::${MODULE_HOST}modules.git//${posix.basename(path)}?ref=${tag}"
}

${blocks.join('')}inputs = {
  size         = ${size}
  upstream_ids = [${needs.map((need) => `dependency.${posix.basename(need)}.outputs.id`).join(', ')}]
}
`
}
