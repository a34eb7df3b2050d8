import { type Files, MODULE_HOST, type SampleRelease, type SampleRepo, versionsFile } from './files'
import { stateFile } from './state-file'

// Stacks that are locked to four majors of the AWS provider, and whose binary is chosen by one line of a workflow.

export const SERVICES_BUCKET = 'example-services-state'
const ENVIRONMENTS = ['dev', 'staging', 'prod']
const BINARY = '1.8.5'

type ByEnvironment = [dev: string, staging: string, prod: string]

interface Service {
  /** The locked version of each provider. */
  locks: Record<string, ByEnvironment>
  resource: string
  arguments: string
  storageTags?: ByEnvironment
}

const SERVICES: Record<string, Service> = {
  orders: {
    locks: { aws: ['6.46.0', '5.100.0', '5.100.0'] },
    resource: 'aws_sqs_queue.orders',
    arguments: 'name = "orders"',
    storageTags: ['v2.0.0', 'v1.1.0', 'v1.1.0'],
  },
  uploads: {
    locks: { aws: ['5.100.0', '4.67.0', '4.67.0'] },
    resource: 'aws_sns_topic.uploaded',
    arguments: 'name = "uploaded"',
    storageTags: ['v1.1.0', 'v1.1.0', 'v1.0.0'],
  },
  mail: {
    locks: { aws: ['4.67.0', '3.74.1', '3.74.1'] },
    resource: 'aws_ses_domain_identity.main',
    arguments: 'domain = "example.com"',
    storageTags: ['v1.1.0', 'v1.0.0', 'v1.0.0'],
  },
  // Version 6 of the provider has no `vpc` argument.
  gateway: { locks: { aws: ['5.100.0', '5.100.0', '4.67.0'] }, resource: 'aws_eip.nat', arguments: 'vpc = true' },
  analytics: {
    locks: { aws: ['5.100.0', '5.100.0', '5.100.0'], google: ['7.33.0', '6.49.2', '5.42.0'] },
    resource: 'google_bigquery_dataset.events',
    arguments: 'dataset_id = "events"',
  },
}

function storageVersions(constraint: string): Files {
  return { 'versions.tf': versionsFile('>= 1.0', `{ source = "hashicorp/aws", version = "${constraint}" }`) }
}

export const STORAGE_RELEASES: SampleRelease[] = [
  {
    tag: 'v1.0.0',
    files: {
      ...storageVersions('>= 3.0, < 5.0'),
      'main.tf': 'variable "name" {}\n\nresource "aws_s3_bucket" "main" {\n  bucket = var.name\n}\n',
    },
  },
  { tag: 'v1.1.0', files: storageVersions('>= 4.0, < 6.0') },
  { tag: 'v2.0.0', files: storageVersions('>= 5.0') },
]

const WORKFLOW = `name: Deploy

on:
  push:
    branches: [main]

jobs:
  apply:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        environment: [${ENVIRONMENTS.join(', ')}]
        service: [${Object.keys(SERVICES).join(', ')}]
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: ${BINARY}
      - run: terraform init && terraform apply -auto-approve
        working-directory: \${{ matrix.environment }}/\${{ matrix.service }}
`

type Locks = [name: string, version: string][]

function constraintFor(version: string): string {
  return `~> ${parseInt(version)}.0`
}

function settingsFile(key: string, locks: Locks): string {
  const providers = locks.map(
    ([name, version]) => `    ${name} = { source = "hashicorp/${name}", version = "${constraintFor(version)}" }\n`,
  )
  return `terraform {
  required_providers {
${providers.join('')}  }

  backend "s3" {
    bucket = "${SERVICES_BUCKET}"
    key    = "${key}"
    region = "eu-west-1"
  }
}
`
}

function lockFile(locks: Locks): string {
  return locks
    .map(([name, version]) => `provider "registry.terraform.io/hashicorp/${name}" {\n  version = "${version}"\n}\n`)
    .join('\n')
}

function storageCall(name: string, tag: string): string {
  return `\nmodule "storage" {\n  source = "git::${MODULE_HOST}storage.git?ref=${tag}"\n  name   = "${name}"\n}\n`
}

export function servicesFleet(): SampleRepo {
  const files: Files = { '.github/workflows/deploy.yml': WORKFLOW, CODEOWNERS: '* @example/services\n' }
  const states: Files = {}
  for (const [rank, environment] of ENVIRONMENTS.entries()) {
    for (const [name, service] of Object.entries(SERVICES)) {
      const path = `${environment}/${name}`
      const locks: Locks = Object.entries(service.locks).map(([provider, versions]) => [provider, versions[rank] ?? ''])
      const tag = service.storageTags?.[rank]
      const resource = `resource "${service.resource.replace('.', '" "')}" {\n  ${service.arguments}\n}\n`
      files[`${path}/versions.tf`] = settingsFile(`${path}.tfstate`, locks)
      files[`${path}/.terraform.lock.hcl`] = lockFile(locks)
      files[`${path}/main.tf`] = resource + (tag ? storageCall(`${name}-${environment}`, tag) : '')
      states[`${SERVICES_BUCKET}/${path}.tfstate`] = stateFile(path, {
        version: BINARY,
        resources: [service.resource, ...(tag ? ['module.storage.aws_s3_bucket.main'] : [])],
      })
    }
  }
  return { files, states }
}
