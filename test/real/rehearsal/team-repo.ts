import { VALIDATION } from '../../support/readiness'
import type { Files } from '../../support/temporary'
import { s3Arguments, type S3Server } from '../../support/terraform'

/** A wrong or missing `replicas` destroys. The validation makes an apply with 1.7 or later rewrite the state. */
export const MAIN = `${VALIDATION}
variable "replicas" {
  default = 1
}
resource "null_resource" "this" {
  count = var.replicas
}
`

export const backendBlock = (settings: string) => `terraform {\nbackend "s3" {\n${settings}\n}\n}\n`

/** The backend's arguments but for bucket and key. No one set reaches a server other than AWS from every release. */
export function connection(server: S3Server, release: string): string {
  return s3Arguments(server, release.replace('tofu-', ''), { bucket: '', key: '' }).replace(/^(bucket|key) .*\n/gm, '')
}

export const pinOf = (release: string): Files =>
  release.startsWith('tofu-')
    ? { '.terraform-version': null, '.opentofu-version': release.slice('tofu-'.length) }
    : { '.terraform-version': release, '.opentofu-version': null }

export interface TeamFolder {
  /** By stack name: the environment that the team gives a run. */
  stacks: Record<string, Record<string, string>>
  files(connect: string): Files
  /** How the team first applied it, from the folder. */
  firstApply: string
  /** Its entry under `paths` in tfleet.yaml. */
  settings?: object
}

const generatedBackend = (settings: string) =>
  `generate "backend" {\n  path = "backend.tf"\n  if_exists = "overwrite"\n  contents = <<EOT\n${backendBlock(settings)}EOT\n}\n`

/** The ways in which teams lay out their stacks, by folder. The states lie in the buckets `team` and `team-development`. */
export const TEAM_FOLDERS: Record<string, TeamFolder> = {
  ws: {
    stacks: { 'ws [prod]': {}, 'ws [default]': {} },
    files: (connect) => ({
      'main.tf': MAIN + backendBlock(`bucket = "team"\nkey = "ws.tfstate"\n${connect}`),
      'prod.tfvars': 'replicas = 3\n',
    }),
    // It leaves the working copy in prod.
    firstApply: 'terraform init; terraform apply; terraform workspace new prod; terraform apply -var-file=prod.tfvars',
  },
  split: {
    stacks: { 'split [env/prod.tfbackend]': {} },
    files: (connect) => ({
      'main.tf': MAIN + backendBlock(''),
      'backend.hcl': `bucket = "team"\n${connect}\n`,
      'env/prod.tfbackend': 'key = "split/prod.tfstate"\n',
      'env/prod.tfvars': 'replicas = 2\n',
    }),
    firstApply: `terraform init -backend-config=backend.hcl -backend-config=env/prod.tfbackend
      terraform apply -var-file=env/prod.tfvars; rm -r .terraform`,
  },
  "it's templated": {
    stacks: { "it's templated": { TF_VAR_replicas: '2' } },
    files: (connect) => ({ 'main.tf': MAIN + backendBlock(connect), 'terraform.tfvars': 'replicas = 1\n' }),
    firstApply: `terraform init -backend-config=bucket=team -backend-config="key=it's templated/a+b.tfstate"
      terraform apply -var replicas=2; rm -r .terraform`,
    settings: { backend: { bucket: 'team', key: '{path}/a+b.tfstate' }, vars: { replicas: 2, undeclared: 1 } },
  },
  units: {
    stacks: { 'units/app [blue]': { STATE_BUCKET: 'team' } },
    files: (connect) => ({
      'root.hcl': generatedBackend(
        `bucket = "\${get_env("STATE_BUCKET", "team-development")}"\nkey = "app.tfstate"\n${connect}`,
      ),
      'modules/app/main.tf': MAIN,
      'app/terragrunt.hcl': `include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../modules/app"\n}\n`,
      'sizes.tfvars': 'replicas = 2\n',
    }),
    firstApply: `cd app
      for STATE_BUCKET in team team-development; do
        export STATE_BUCKET
        terragrunt init; terragrunt run -- workspace new blue; terragrunt apply -var replicas=2; rm -r .terragrunt-cache
      done`,
    settings: { env: { STATE_BUCKET: 'team' }, var_files: '/units/sizes.tfvars' },
  },
  stacks: {
    stacks: { 'stacks/prod/.terragrunt-stack/queue': {} },
    files: (connect) => ({
      'catalog/queue/main.tf': MAIN,
      'catalog/queue/terragrunt.hcl': `${generatedBackend(`bucket = "team"\nkey = "queue.tfstate"\n${connect}`)}inputs = { replicas = values.replicas }\n`,
      'prod/terragrunt.stack.hcl': `unit "queue" {\n  source = "../catalog/queue"\n  path = "queue"\n  values = { replicas = 2 }\n}\n`,
    }),
    firstApply:
      'cd prod; terragrunt stack generate; (cd .terragrunt-stack/queue; terragrunt apply); rm -r .terragrunt-stack',
  },
}
