import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { devNull } from 'node:os'
import { type Files, type SampleRelease, versionsFile } from '@/lib/sample/files'
import { countedResource } from './organisation'

/** Each module, with its resource. A unit depends only on those listed before it. */
export const MODULES: Record<string, string> = {
  iam: 'aws_iam_role.main',
  dns: 'aws_route53_record.main',
  vpc: 'aws_subnet.main',
  kms: 'aws_kms_key.main',
  firewall: 'aws_security_group.main',
  buckets: 'aws_s3_bucket.main',
  postgres: 'aws_db_instance.main',
  redis: 'aws_elasticache_cluster.main',
  queues: 'aws_sqs_queue.main',
  cluster: 'aws_ecs_cluster.main',
  balancer: 'aws_lb.main',
  streams: 'aws_kinesis_stream.main',
  api: 'aws_ecs_service.api',
  workers: 'aws_ecs_service.worker',
  scheduler: 'aws_cloudwatch_event_rule.main',
  gateway: 'aws_api_gateway_rest_api.main',
  backups: 'aws_backup_plan.main',
  alarms: 'aws_cloudwatch_metric_alarm.main',
}

export interface Era {
  tags: string[]
  /** The releases that its units run, oldest first. */
  versions: string[]
  constraint: string
  provider: string
}

function tagsOf(major: number, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `v${major}.${Math.floor(index / 2) + 1}.${index % 2}`)
}

/** 70 tags in all. Only those of the last era admit 1.9.8. */
export const ERAS: Record<'old' | 'middle' | 'new', Era> = {
  old: { tags: tagsOf(0, 24), versions: ['0.12.17'], constraint: '= 0.12.17', provider: '"~> 2.40"' },
  middle: {
    tags: tagsOf(1, 22),
    versions: ['0.14.11', '1.2.9', '1.3.9'],
    constraint: '>= 0.13, < 1.6',
    provider: '{ source = "hashicorp/aws", version = "~> 3.75" }',
  },
  new: {
    tags: tagsOf(2, 24),
    versions: ['1.5.7', '1.7.5', '1.9.8'],
    constraint: '>= 1.3',
    provider: '{ source = "hashicorp/aws", version = "~> 5.0" }',
  },
}

function releases(): SampleRelease[] {
  return Object.values(ERAS).flatMap(({ tags, constraint, provider }) =>
    tags.map((tag) => {
      const files: Files = {}
      for (const [name, resource] of Object.entries(MODULES)) {
        files[`${name}/versions.tf`] = versionsFile(constraint, provider)
        files[`${name}/variables.tf`] = 'variable "environment" {}\nvariable "size" {}\nvariable "upstream_ids" {}\n'
        files[`${name}/outputs.tf`] = `output "id" {\n  value = ${resource}[0].id\n}\n`
        files[`${name}/main.tf`] = `# As of ${tag}\n${countedResource(resource, 'var.size')}`
      }
      return { tag, files }
    }),
  )
}

/** A bare repo, made by one `git fast-import`. Its dates are fixed, so its commit ids are too. */
export function writeModuleRepo(directory: string, tagged = releases()): void {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`
  const commits = tagged.map(({ tag, files }, index) =>
    [
      `commit refs/heads/main\nmark :${index + 1}\n`,
      `committer tfleet bench <bench@example.com> ${1_580_000_000 + index * Math.floor(140_000_000 / tagged.length)} +0000\n`,
      data(`Release ${tag}`),
      ...Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
      `reset refs/tags/${tag}\nfrom :${index + 1}\n`,
    ].join(''),
  )
  const { PATH, NODE_ENV } = process.env
  const options = { cwd: directory, env: { PATH, NODE_ENV, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' } }
  mkdirSync(directory, { recursive: true })
  execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main'], options)
  execFileSync('git', ['fast-import', '--quiet'], { ...options, input: commits.join('') })
}
