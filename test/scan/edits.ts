// A live repo that uses most of what a reading can depend on, and random edits to it.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import fc from 'fast-check'
import { steps } from '../ci/support'
import { backend, EMPTY_BACKEND, read, repoSettings, ROOT_HCL, unit } from '../fleet/support'
import { MODULES, writeFleet } from '../support/fleet'
import { makeRepo, TestRepo } from '../support/git'
import { type Files, writeFiles } from '../support/temporary'

export const call = (source: string) => `module "a" {\n  source = "${source}"\n  name = "a"\n}\n`
const source = (url: string) => `terraform {\n  source = "${url}"\n}\n`
const remote = (ref: string) => `git::${MODULES}/outer.git?ref=${ref}`
const template = (path: string) => `unit "a" {\n  source = "${path}"\n  path = "a"\n  values = { name = "a" }\n}\n`
export const deploys = (folder: string) => steps(`run: tfenv use $(cat ci/version); cd ${folder}; terraform apply`)
export const NAMED = 'variable "name" {\n  default = "default"\n}\n'

/** What each file can hold. It starts with the first, and can always be deleted. */
export const CHOICES: Record<string, Files[string][]> = {
  '.github/workflows/deploy.yml': ['', deploys('prod/a'), deploys('prod'), 'terraform apply: ['],
  'ci/version': ['1.5.7', '1.9.8'],
  'root.hcl': [ROOT_HCL, `${ROOT_HCL}terraform_binary = "tofu"`, 'remote_state {'],
  '.terraform-version': ['1.5.7', '1.3.9', 'min-required'],
  'atlantis.yaml': [null, 'projects: [{ dir: plain, workspace: blue, terraform_version: 1.4.6 }]'],
  '.github/CODEOWNERS': [null, '* @all', '/prod/ @prod'],
  'prod/root.hcl': [null, ROOT_HCL.replace('states', 'prod')],
  'prod/.config/mise.toml': [null, 'tools.terraform = "1.2.5"', 'tools.terraform = "1.2.6"'],
  'prod/env.hcl': ['locals {\n  ref = "v1"\n}', 'locals {\n  ref = "main"\n}', 'locals {\n  ref = "v3"\n}'],
  'prod/a/terragrunt.hcl': [
    unit(source(remote('${read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.ref}'))),
    unit(source('../../modules//local')),
  ],
  'prod/a/terraform.tfvars': [null, 'name = "tfvars"'],
  'prod/b/terragrunt.hcl': [
    unit(`${source('../../modules//local')}inputs = { name = join(",", fileset("../../data", "**")) }`),
    unit('dependencies {\n  paths = ["../a"]\n}\ninputs = { name = try(file("../../linked/a.txt"), "none") }'),
  ],
  'prod/b/main.tf': [NAMED + read('b', 'var.name'), call('../../modules/inner')],
  'prod/shop/terragrunt.stack.hcl': [template('../../catalog/a'), template('../b')],
  'catalog/a/terragrunt.hcl': [unit('inputs = { name = values.name }'), unit(source(remote('v1')))],
  'catalog/a/main.tf': [call('./nested'), NAMED + read('a', 'var.name')],
  'catalog/a/nested/main.tf': [read('a', '"nested"'), read('a', '"changed"')],
  linked: [null, { link: 'data' }, { link: 'shared' }],
  'data/a.txt': ['a', 'b'],
  'data/deep/b.txt': [null, 'b'],
  'modules/local/main.tf': [NAMED + read('a', 'var.name') + call('../inner'), call(remote('v1'))],
  'modules/inner/main.tf': [read('a', '"inner"'), 'terraform {\n  required_version = "1.1.9"\n}'],
  'modules/inner/main.tofu': [null, read('a', '"tofu"')],
  'plain/main.tf': [backend('plain') + call('../modules/local'), EMPTY_BACKEND + call(remote('v1'))],
  'plain/linked.tf': [{ link: '../shared/reads.tf' }, { link: '../modules/inner/main.tf' }],
  'plain/envs/a.tfbackend': [null, 'bucket = "states"\nkey = "a"'],
  'plain/envs/a.tfvars': [null, 'stage = "a"'],
  'plain/.terraform.lock.hcl': [null, 'provider "registry.terraform.io/hashicorp/null" {\n  version = "2.1.2"\n}'],
  'second/main.tf': [EMPTY_BACKEND.replace('{}', '{\n key = "second"\n}') + call('../modules/local')],
  'config/all.tfvars': [null, 'stage = "a"', 'other = 1'],
  'scripts/plan.sh': [null, 'TF_VAR_stage=b', 'terraform init -backend-config=bucket=c'],
  'config/backend.hcl': ['bucket = "states"', 'bucket = "other"'],
  'shared/reads.tf': [`variable "stage" {}\n${read('s', 'var.stage')}`, read('s', 'file("../data/a.txt")')],
}
const MODULE_TEXTS = [
  `${NAMED}resource "null_resource" "a" {\n  for_each = toset([var.name])\n}\n`,
  read('a', '"released"'),
  call(`git::${MODULES}/inner.git?ref=v1`),
  call(`git::${MODULES}/inner.git`),
]

export const fileEdit = fc
  .constantFrom(...Object.entries(CHOICES))
  .chain(([path, texts]) => fc.record({ path: fc.constant(path), text: fc.constantFrom(...texts, null) }))
export const release = fc.record({
  module: fc.constantFrom('outer', 'inner'),
  tag: fc.constantFrom('v1', 'v2', 'v3'),
  text: fc.constantFrom(...MODULE_TEXTS),
})
export const otherEdit = fc.oneof(
  fc.record({ keys: fc.subarray(['env:/blue/plain', 'env:/green/plain', 'env:/blue/prod/a.tfstate']) }),
  fc.record({ settings: fc.constantFrom({}, { vars: { name: 'given' } }, { exclude: 'prod/a' }) }),
)

export function writeStart({ isUrl, hasModules }, more = '') {
  const files = Object.fromEntries(Object.entries(CHOICES).map(([path, [first = null]]) => [path, first]))
  const [repeating = '', reading = '', calling = ''] = MODULE_TEXTS
  const modules = {
    outer: { v1: { 'main.tf': calling }, v2: { 'main.tf': repeating } },
    inner: { v1: { 'main.tf': reading } },
  }
  const file = writeFleet({ files, modules: hasModules ? modules : {} })
  const root = join(file, '..')
  const live = isUrl ? makeRepo({}, join(root, 'live')) : null
  const configure = (settings: object) => {
    const repos = repoSettings({ ...settings, ...(live && { source: pathToFileURL(live.directory).href }) })
    const mirrors = hasModules ? `"${MODULES}/": modules/` : ''
    writeFiles(root, { 'tfleet.yaml': `${repos}\nmodules: { offline: true, mirrors: { ${mirrors} } }\n${more}` })
  }
  configure({})
  const apply = (change) => {
    if ('settings' in change) configure(change.settings)
    else if ('module' in change)
      new TestRepo(join(root, 'modules', `${change.module}.git`)).release(change.tag, { 'main.tf': change.text })
    else {
      writeFiles(join(root, 'live'), { [change.path]: null })
      writeFiles(join(root, 'live'), { [change.path]: change.text })
      live?.commit()
    }
  }
  return { file, root, live, apply }
}
