import { isAtLeast } from '@/lib/terraform/version'
import { type Files, MODULE_HOST, type SampleRepo } from './files'
import { resourceBlocks } from './resources'
import { loadBalancerResources } from './load-balancer'
import { stateFile } from './state-file'

// Plain stacks that read each other's state, some of them on releases that cannot read validation results.

export const PLATFORM_BUCKET = 'example-platform-state'
const ENVIRONMENTS = ['dev', 'staging', 'prod']

interface PlainStack {
  /** In dev, staging and prod. */
  versions: [string, string, string]
  resource: string
  reads?: string[]
  validates?: string
  /** The tag of the load balancer module that its code names, and the one that it last applied. */
  tags?: [code: string, applied: string][]
}

const STACKS: Record<string, PlainStack> = {
  network: { versions: ['1.9.8', '1.5.7', '1.5.7'], resource: 'aws_vpc.main', validates: 'cidr_block' },
  identity: { versions: ['1.9.8', '1.9.8', '1.5.7'], resource: 'aws_iam_role.deploy' },
  secrets: { versions: ['1.9.8', '1.5.7', '1.5.7'], resource: 'aws_secretsmanager_secret.app', reads: ['identity'] },
  kubernetes: {
    versions: ['1.9.8', '1.5.7', '1.5.6'],
    resource: 'aws_eks_cluster.main',
    reads: ['network', 'identity'],
    validates: 'cluster_version',
  },
  database: { versions: ['1.7.5', '1.5.7', '1.5.7'], resource: 'aws_rds_cluster.main', reads: ['network', 'secrets'] },
  storefront: {
    versions: ['1.9.8', '1.5.6', '1.5.6'],
    resource: 'aws_ecs_service.web',
    reads: ['kubernetes', 'database'],
  },
  billing: { versions: ['1.3.9', '1.3.9', '1.3.9'], resource: 'aws_lambda_function.invoices', reads: ['network'] },
  cdn: {
    versions: ['1.9.8', '1.7.5', '1.5.7'],
    resource: 'aws_cloudfront_distribution.main',
    reads: ['load-balancer'],
  },
  'load-balancer': {
    versions: ['1.2.5', '1.2.5', '1.2.5'],
    resource: 'aws_route53_record.app',
    reads: ['network'],
    tags: [
      ['v2.0.0', 'v2.0.0'],
      ['v1.0.0', 'v1.0.0'],
      ['v3.0.0', 'v1.0.0'],
    ],
  },
}

function s3Settings(key: string): string {
  return `    bucket = "${PLATFORM_BUCKET}"\n    key    = "${key}"\n    region = "eu-west-1"\n`
}

function mainFile(
  environment: string,
  name: string,
  { resource, reads = [], validates }: PlainStack,
  tag: string | undefined,
): string {
  const settings = `terraform {
  required_version = ">= 1.0"

  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 4.67" }
  }

  backend "s3" {
${s3Settings(`${environment}/${name}.tfstate`)}  }
}
`
  const validation = `variable "${validates}" {
  type = string

  validation {
    condition     = length(var.${validates}) > 0
    error_message = "The value must not be empty."
  }
}
`
  return [
    settings,
    ...(validates ? [validation] : []),
    ...reads.map(
      (read) =>
        `data "terraform_remote_state" "${read}" {\n  backend = "s3"\n  config = {\n${s3Settings(`${environment}/${read}.tfstate`)}  }\n}\n`,
    ),
    ...(tag ? [`module "balancer" {\n  source = "git::${MODULE_HOST}load-balancer.git?ref=${tag}"\n}\n`] : []),
    resourceBlocks([resource]),
  ].join('\n')
}

export function platformFleet(): SampleRepo {
  const files: Files = {
    '.terraform-version': '1.5.7\n',
    CODEOWNERS: '* @example/platform\nbilling/ @example/payments\nstorefront/ @example/web\ncdn/ @example/web\n',
  }
  const states: Files = {}
  const locationOf = (environment: string, name: string) => ({
    bucket: PLATFORM_BUCKET,
    key: `${environment}/${name}.tfstate`,
  })
  for (const [rank, environment] of ENVIRONMENTS.entries()) {
    for (const [name, stack] of Object.entries(STACKS)) {
      const version = stack.versions[rank] ?? ''
      const [tag, applied] = stack.tags?.[rank] ?? []
      files[`${environment}/${name}/main.tf`] = mainFile(environment, name, stack, tag)
      if (version !== '1.5.7') files[`${environment}/${name}/.terraform-version`] = `${version}\n`
      states[`${PLATFORM_BUCKET}/${environment}/${name}.tfstate`] = stateFile(environment + name, {
        version,
        resources: [stack.resource, ...(applied ? loadBalancerResources(applied) : [])],
        reads: Object.fromEntries((stack.reads ?? []).map((read) => [read, locationOf(environment, read)])),
        validations: stack.validates && isAtLeast(version, '1.7.0') ? [stack.validates] : [],
      })
    }
  }
  const reports = stateFile('reports', {
    version: '1.4.6',
    resources: ['aws_s3_bucket.reports'],
    reads: { kubernetes: locationOf('staging', 'kubernetes') },
  })
  const audit = stateFile('audit', { version: '1.5.7', resources: ['aws_cloudtrail.main'] })
  return {
    files,
    states: {
      ...states,
      [`${PLATFORM_BUCKET}/${DORMANT_KEY}`]: reports,
      [`${PLATFORM_BUCKET}/shared/audit.tfstate`]: audit,
      [`${PLATFORM_BUCKET}/shared/audit.tfstate.backup`]: audit,
      [`${PLATFORM_BUCKET}/sandbox/search.tfstate`]: audit.slice(0, 200),
    },
  }
}

export const DORMANT_KEY = 'archive/reports.tfstate'
