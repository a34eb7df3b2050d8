import { type Files, MODULE_HOST, type SampleRelease, type SampleRepo, versionsFile } from './files'
import { resourceBlocks } from './resources'
import { stateFile } from './state-file'

// The big old fleet: Terragrunt units on 0.12.17, spread over the tags of one monorepo that requires exactly that.

const BUCKET = 'example-core-state'
const ENVIRONMENTS = ['dev', 'staging', 'prod']
const OLD_TAGS = ['v0.4.0', 'v0.5.0', 'v0.5.1', 'v0.6.0', 'v0.7.0', 'v0.8.0']

const UNITS: Record<string, { resources: string[]; needs: string[] }> = {
  vpc: { resources: ['aws_vpc.main', 'aws_internet_gateway.main'], needs: [] },
  kms: { resources: ['aws_kms_key.data'], needs: [] },
  dns: { resources: ['aws_route53_zone.internal'], needs: ['vpc'] },
  bastion: { resources: ['aws_instance.bastion'], needs: ['vpc'] },
  postgres: { resources: ['aws_db_instance.main', 'aws_db_subnet_group.main'], needs: ['vpc', 'kms'] },
  redis: { resources: ['aws_elasticache_cluster.main'], needs: ['vpc'] },
  queue: { resources: ['aws_sqs_queue.jobs'], needs: ['kms'] },
  cluster: { resources: ['aws_ecs_cluster.main'], needs: ['vpc'] },
  api: { resources: ['aws_ecs_service.main'], needs: ['cluster', 'postgres', 'redis', 'dns'] },
  monitoring: { resources: ['aws_cloudwatch_dashboard.main'], needs: ['api'] },
}
const NAMES = Object.keys(UNITS)

const READS_CLUSTER = `data "terraform_remote_state" "cluster" {
  backend = "s3"
  config = {
    bucket = "${BUCKET}"
    key    = "\${var.environment}/cluster/terraform.tfstate"
    region = "eu-west-1"
  }
}
`

function inEveryModule(file: string, text: (name: string) => string): Files {
  return Object.fromEntries(NAMES.map((name) => [`${name}/${file}`, text(name)]))
}

export function monorepoReleases(): SampleRelease[] {
  const variables = (...names: string[]): string => names.map((name) => `variable "${name}" {}\n`).join('')
  const [first = '', ...later] = OLD_TAGS
  const start = {
    ...inEveryModule('versions.tf', () => versionsFile('= 0.12.17', '"~> 2.40"')),
    ...inEveryModule('variables.tf', () => variables('environment', 'name')),
    ...inEveryModule('outputs.tf', (name) => `output "id" {\n  value = ${UNITS[name]?.resources[0]}.id\n}\n`),
    ...inEveryModule('main.tf', (name) => resourceBlocks(UNITS[name]?.resources ?? [])),
    'monitoring/remote.tf': READS_CLUSTER,
  }
  return [
    { tag: first, files: start },
    ...later.map((tag) => ({ tag, files: inEveryModule('README.md', (name) => `# ${name}\n\nAs of ${tag}.\n`) })),
    {
      tag: 'v0.9.0',
      files: {
        'postgres/main.tf': resourceBlocks(['aws_db_instance.primary', 'aws_db_subnet_group.main']),
        'postgres/outputs.tf': 'output "endpoint" {\n  value = aws_db_instance.primary.endpoint\n}\n',
      },
    },
    {
      tag: 'v1.0.0',
      files: {
        ...inEveryModule('versions.tf', () => versionsFile('>= 0.12.17', '"~> 2.40"')),
        'vpc/variables.tf': variables('environment', 'name', 'cidr_block'),
        'api/variables.tf': variables('environment', 'service_name'),
      },
    },
    {
      tag: 'v2.0.0',
      files: inEveryModule('versions.tf', () =>
        versionsFile('>= 1.3.0', '{ source = "hashicorp/aws", version = "~> 5.0" }'),
      ),
    },
  ]
}

const ROOT_FILE = `remote_state {
  backend = "s3"
  generate = {
    path      = "backend.tf"
    if_exists = "overwrite_terragrunt"
  }
  config = {
    bucket = "${BUCKET}"
    key    = "\${path_relative_to_include()}/terraform.tfstate"
    region = "eu-west-1"
  }
}

inputs = {
  environment = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.environment
}
`

function unitFile(name: string, tag: string, needs: string[]): string {
  const dependencies = needs.map((need) => `dependency "${need}" {\n  config_path = "../${need}"\n}\n\n`).join('')
  const inputs = needs.map((need) => `  ${need}_id = dependency.${need}.outputs.id\n`).join('')
  return `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "git::${MODULE_HOST}modules.git//${name}?ref=${tag}"
}

${dependencies}inputs = {
  name = "${name}"
${inputs}}
`
}

export function monorepoFleet(): SampleRepo {
  const files: Files = {
    'root.hcl': ROOT_FILE,
    '.terraform-version': '0.12.17\n',
    CODEOWNERS: '* @example/core\npostgres/ @example/data\nredis/ @example/data\n',
  }
  const states: Files = {}
  for (const [rank, environment] of ENVIRONMENTS.entries()) {
    files[`${environment}/env.hcl`] = `locals {\n  environment = "${environment}"\n}\n`
    for (const [index, [name, { resources, needs }]] of Object.entries(UNITS).entries()) {
      const path = `${environment}/${name}`
      const tag = OLD_TAGS[(index % 4) + ENVIRONMENTS.length - 1 - rank] ?? ''
      const reads =
        name === 'monitoring'
          ? { cluster: { bucket: BUCKET, key: `${environment}/cluster/terraform.tfstate` } }
          : undefined
      files[`${path}/terragrunt.hcl`] = unitFile(name, tag, needs)
      states[`${BUCKET}/${path}/terraform.tfstate`] = stateFile(path, { version: '0.12.17', resources, reads })
    }
  }
  return { files, states }
}
