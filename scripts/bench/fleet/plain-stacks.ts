import { posix } from 'node:path'
import { stateFile } from '@/lib/sample/state-file'
import {
  type Account,
  accountAt,
  codeOwners,
  countedResource,
  instanceCount,
  instancesOf,
  type Planted,
  TARGET,
  type Write,
} from './organisation'
import type { Random } from './random'

export const PLAIN_REPO = 'platform'
export const PLAIN_BUCKET = 'example-platform-state'

/** These fail on a state that holds validation results, which 1.7 and later write. */
const FRAGILE = ['1.3.9', '1.4.6', '1.5.6']
const WRITES_VALIDATIONS = ['1.7.5', '1.9.8']
const USUAL = '1.5.7'

const HUBS = ['transit', 'identity', 'audit-log']
const SERVICES = 'network secrets kubernetes database registry ingress events storefront reporting dashboards'.split(
  ' ',
)
const RESOURCE = 'aws_ssm_parameter.setting'

export interface PlainStack {
  path: string
  version: string
  validates: boolean
  reads: PlainStack[]
}

/** Writes the repo of plain stacks and its states. Returns the number of reads. */
export function writePlainStacks(count: number, random: Random, write: Write, planted: Planted): number {
  const hubs = HUBS.map((name, index): PlainStack => ({
    path: `shared/${name}`,
    version: USUAL,
    validates: index === 0,
    reads: [],
  }))
  const accounts: Account[] = []
  const stacks = [...hubs]
  while (stacks.length < count) {
    const account = accountAt(accounts.length, random)
    stacks.push(...account.cells.flatMap(({ environment, folder }) => cellOf(folder, environment, hubs, random)))
    accounts.push(account)
  }
  stacks.length = count

  write(`${PLAIN_REPO}/CODEOWNERS`, codeOwners(accounts))
  return writeStacks(stacks, () => instanceCount(random), write, planted)
}

/** Returns the number of reads. */
export function writeStacks(stacks: PlainStack[], sizeOf: () => number, write: Write, planted: Planted): number {
  write(`${PLAIN_REPO}/.terraform-version`, `${USUAL}\n`)
  const readByFragile = new Set(stacks.filter(({ version }) => FRAGILE.includes(version)).flatMap(({ reads }) => reads))
  for (const stack of stacks) {
    writeStack(stack, sizeOf(), write)
    const isBlocked = stack.validates && readByFragile.has(stack)
    planted.set(stack.path, isBlocked ? 'blocked' : stack.version === TARGET ? 'done' : 'ready')
  }
  return stacks.reduce((sum, { reads }) => sum + reads.length, 0)
}

function cellOf(folder: string, environment: string, hubs: PlainStack[], random: Random): PlainStack[] {
  const stacks: PlainStack[] = []
  const lagging = environment === 'prod' ? 0.3 : 0.1
  for (const service of SERVICES) {
    const local = random.several(stacks.slice(0, Math.ceil(stacks.length / 2) + 1), random.between(1, 2))
    const shared = stacks.length === 0 ? hubs.slice(0, 1) : random.chance(0.2) ? [random.pick(hubs)] : []
    const reads = [...local, ...shared]
    // A read that is broken today gets noticed, so few are left.
    const wouldFail = reads.some(({ validates, version }) => validates && WRITES_VALIDATIONS.includes(version))
    const current = random.chance(environment === 'dev' ? 0.7 : 0.2) ? random.pick(WRITES_VALIDATIONS) : USUAL
    const version = random.chance(wouldFail ? lagging / 4 : lagging) ? random.pick(FRAGILE) : current
    stacks.push({ path: `${folder}/${service}`, version, validates: random.chance(0.3), reads })
  }
  return stacks
}

function s3Settings({ path }: PlainStack): string {
  return `    bucket = "${PLAIN_BUCKET}"\n    key    = "${path}.tfstate"\n    region = "eu-west-1"\n`
}

const VALIDATION = `variable "name" {
  type = string

  validation {
    condition     = length(var.name) > 0
    error_message = "The name must not be empty."
  }
}
`

function writeStack(stack: PlainStack, size: number, write: Write): void {
  const { path, version, validates, reads } = stack
  const settings = `terraform {
  required_version = ">= 1.0"

  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 4.67" }
  }

  backend "s3" {
${s3Settings(stack)}  }
}
`
  const blocks = reads.map(
    (read) =>
      `data "terraform_remote_state" "${posix.basename(read.path)}" {\n  backend = "s3"\n  config = {\n${s3Settings(read)}  }\n}\n`,
  )
  const code = [settings, ...(validates ? [VALIDATION] : []), ...blocks, countedResource(RESOURCE, size)]
  write(`${PLAIN_REPO}/${path}/main.tf`, code.join('\n'))
  if (version !== USUAL) write(`${PLAIN_REPO}/${path}/.terraform-version`, `${version}\n`)
  write(
    `buckets/${PLAIN_BUCKET}/${path}.tfstate`,
    stateFile(path, {
      version,
      resources: instancesOf(RESOURCE, size),
      reads: Object.fromEntries(
        reads.map((read) => [posix.basename(read.path), { bucket: PLAIN_BUCKET, key: `${read.path}.tfstate` }]),
      ),
      validations: validates && WRITES_VALIDATIONS.includes(version) ? ['name'] : [],
    }),
  )
}
