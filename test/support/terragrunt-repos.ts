import type { Files } from './temporary'

/** A small repo and what Terragrunt 1.0.6 makes of it. test/real/terragrunt.test.ts checks that with the real program. */
export interface TerragruntRepo {
  name: string
  files: Files
  env?: Record<string, string>
  /** The state key of every unit, by its folder. The bucket is always `states`. */
  keys: Record<string, string>
  edges?: string[]
}

/** `key` is the inside of a string. */
function remoteState(key: string): string {
  return `remote_state {\n  backend = "s3"\n  config = {\n    bucket = "states"\n    key = "${key}"\n  }\n}\n`
}

function include(name: string, path: string, more = ''): string {
  return `include "${name}" {\n  path = ${path}\n  ${more}\n}\n`
}

function dependency(name: string, path: string, more = ''): string {
  return `dependency "${name}" {\n  config_path = ${path}\n  skip_outputs = true\n  ${more}\n}\n`
}

function locals(...lines: string[]): string {
  return `locals {\n${lines.join('\n')}\n}\n`
}

const ROOT = remoteState('${path_relative_to_include()}')
const UNIT = include('root', 'find_in_parent_folders("root.hcl")')

export const TERRAGRUNT_REPOS: TerragruntRepo[] = [
  {
    name: 'path functions in a parent',
    files: {
      'live/root.hcl': remoteState(
        [
          '${path_relative_to_include()}',
          '${path_relative_from_include()}',
          '${get_path_from_repo_root()}',
          '${get_path_to_repo_root()}',
          '${basename(get_parent_terragrunt_dir())}',
          '${basename(get_terragrunt_dir())}',
          '${trimprefix(get_original_terragrunt_dir(), get_repo_root())}',
        ].join(' '),
      ),
      'live/prod/app/terragrunt.hcl': UNIT,
    },
    keys: { 'live/prod/app': 'prod/app ../.. live/prod/app ../../.. live app /live/prod/app' },
  },
  {
    name: 'every way to name an include',
    files: {
      'shared/root.hcl': ROOT,
      'relative/terragrunt.hcl': include('a', '"../shared/root.hcl"'),
      'from-root/terragrunt.hcl': include('a', '"${get_repo_root()}/shared/root.hcl"'),
      'from-here/terragrunt.hcl': include('a', '"${get_terragrunt_dir()}/../shared/./root.hcl"'),
      'to-root/x/terragrunt.hcl': include('a', '"${get_path_to_repo_root()}/shared/root.hcl"'),
      'nested-name/terragrunt.hcl': include('a', 'find_in_parent_folders("shared/root.hcl")'),
      'leading-slash/terragrunt.hcl': include('a', 'find_in_parent_folders("/shared/root.hcl")'),
      'by-folder/terragrunt.hcl': include('a', '"${find_in_parent_folders("shared")}/root.hcl"'),
      'by-git/terragrunt.hcl': include('a', '"${dirname(find_in_parent_folders(".git"))}/shared/root.hcl"'),
      'fallback/terragrunt.hcl': include('a', 'find_in_parent_folders("none.hcl", "../shared/root.hcl")'),
      'one-line/terragrunt.hcl': 'include { path = "../shared/root.hcl" }',
    },
    keys: Object.fromEntries(
      'relative from-root from-here to-root/x nested-name leading-slash by-folder by-git fallback one-line'
        .split(' ')
        .map((path) => [path, `../${path}`]),
    ),
  },
  {
    name: 'several includes',
    files: {
      'root.hcl': remoteState('first'),
      'env/second.hcl': remoteState('second/${path_relative_to_include()}'),
      'env/later/terragrunt.hcl': UNIT + include('second', '"../second.hcl"'),
      'env/earlier/terragrunt.hcl': include('second', '"../second.hcl"', 'merge_strategy = "deep"') + UNIT,
      'env/unmerged/terragrunt.hcl': UNIT + include('second', '"../second.hcl"', 'merge_strategy = "no_merge"'),
      'env/own/terragrunt.hcl':
        UNIT +
        include('second', '"../second.hcl"') +
        remoteState('${path_relative_to_include("root")} ${path_relative_from_include("second")}'),
    },
    keys: { 'env/later': 'second/later', 'env/earlier': 'first', 'env/unmerged': 'first', 'env/own': 'env/own ..' },
  },
  {
    name: 'exposed includes',
    files: {
      'root.hcl': `${locals('team = "core"', 'here = basename(get_terragrunt_dir())')}inputs = { tier = local.team }\n${ROOT}`,
      'named/terragrunt.hcl':
        include('root', 'find_in_parent_folders("root.hcl")', 'expose = true') +
        locals('team = include.root.locals.team') +
        remoteState('${local.team} ${include.root.inputs.tier} ${include.root.remote_state.config.key}'),
      'bare/terragrunt.hcl': `include {\n  path = "../root.hcl"\n  expose = true\n}\n${remoteState('${include.locals.here}')}`,
      'optional/terragrunt.hcl':
        include('root', '"../root.hcl"', 'expose = true\n  merge_strategy = "no_merge"') +
        remoteState('${try(include.root.locals.absent, "none")} ${lookup(include.root.locals, "team", "")}'),
    },
    keys: { named: 'core core named', bare: 'bare', optional: 'none core' },
  },
  {
    name: 'files that are read',
    files: {
      'root.hcl':
        locals(
          'env = read_terragrunt_config(find_in_parent_folders("env.hcl"))',
          'optional = read_terragrunt_config("local.hcl", { locals = { suffix = "plain" } })',
          'tried = try(read_terragrunt_config(find_in_parent_folders("none.hcl")).locals.name, "untried")',
          'all = merge(local.env.locals, local.optional.locals)',
        ) + remoteState('${local.all.name} ${local.all.org} ${local.all.caller} ${local.all.suffix} ${local.tried}'),
      'org.hcl': 'inputs = { org = "acme" }',
      'prod/env.hcl': locals(
        'name = basename(get_terragrunt_dir())',
        'org = read_terragrunt_config(find_in_parent_folders("org.hcl")).inputs.org',
        'caller = "${basename(get_original_terragrunt_dir())}${path_relative_to_include()}"',
      ),
      'prod/a/terragrunt.hcl': UNIT,
      'prod/b/terragrunt.hcl': UNIT,
      'prod/b/local.hcl': locals('suffix = "own"'),
    },
    keys: { 'prod/a': 'prod acme a. plain untried', 'prod/b': 'prod acme b. own untried' },
  },
  {
    name: 'data files',
    files: {
      'root.hcl':
        locals(
          'beside = trimspace(file("name.txt"))',
          'vars = jsondecode(read_tfvars_file("unit.tfvars"))',
          'layers = merge([for name in sort(fileset(get_terragrunt_dir(), "*.yaml")) : yamldecode(file("${get_terragrunt_dir()}/${name}"))]...)',
          'text = templatefile("key.tftpl", { parts = [local.beside, local.vars.zones[1], local.layers.size] })',
        ) + remoteState('${local.text}${fileexists("name.txt")}'),
      'name.txt': 'of-root\n',
      'key.tftpl': '%{ for part in parts }${part}/%{ endfor }',
      'app/name.txt': 'of-unit\n',
      'app/unit.tfvars': 'zones = ["a", "b"]',
      'app/1.yaml': 'size: small',
      'app/2.yaml': 'size: large',
      'app/terragrunt.hcl': UNIT,
    },
    keys: { app: 'of-root/b/large/true' },
  },
  {
    name: 'the environment and feature flags',
    env: { STAGE: 'blue', EMPTY: '' },
    files: {
      'root.hcl':
        'feature "tier" {\n  default = "gold"\n}\n' +
        remoteState(
          '${get_env("STAGE")} [${get_env("EMPTY", "x")}] ${get_env("UNSET", 7)} ${try(get_env("UNSET"), "tried")} ${feature.tier.value}',
        ),
      'app/terragrunt.hcl': UNIT,
    },
    keys: { app: 'blue [] 7 tried gold' },
  },
  {
    name: 'keys worked out from the path',
    files: {
      'root.hcl':
        locals(
          'parts = regex("^(?P<account>[^/]+)/(?P<region>[^/]+)/(?P<rest>.+)$", path_relative_to_include())',
          'short = { for region in ["eu-west-1", "us-east-1"] : region => join("", [for word in split("-", region) : substr(word, 0, 1)]) }',
        ) +
        remoteState(
          '${format("%s-%s", upper(local.parts.account), local.short[local.parts.region])}/%{ if strcontains(local.parts.rest, "/") }nested/%{ endif }${replace(local.parts.rest, "/[ /]/", "_")}',
        ),
      'prod/eu-west-1/größe neu/terragrunt.hcl': UNIT,
      'dev/us-east-1/data/db/terragrunt.hcl': UNIT,
    },
    keys: { 'prod/eu-west-1/größe neu': 'PROD-ew1/größe_neu', 'dev/us-east-1/data/db': 'DEV-ue1/nested/data_db' },
  },
  {
    name: 'remote_state as an argument',
    files: {
      'common.hcl': remoteState('shared'),
      'copied/terragrunt.hcl': `${locals('common = read_terragrunt_config("../common.hcl")')}remote_state = local.common.remote_state\n`,
      'copied/main.tf': '',
      'written/terragrunt.hcl':
        'remote_state = {\n backend = "s3"\n config = merge({ bucket = "states" }, { key = "own" })\n}\n',
      'written/main.tf': '',
    },
    keys: { copied: 'shared', written: 'own' },
  },
  {
    name: 'every way to name a dependency',
    files: {
      'root.hcl': ROOT,
      'waits.hcl': 'dependencies {\n  paths = ["../c"]\n}\n',
      ...Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'off'].map((name) => [`${name}/terragrunt.hcl`, UNIT])),
      'app/terragrunt.hcl': [
        UNIT,
        include('waits', '"../waits.hcl"'),
        locals('names = ["d", "e"]', 'on = false'),
        dependency('a', '"${get_repo_root()}/a/"'),
        dependency('b', 'find_in_parent_folders("b")', 'enabled = !local.on'),
        dependency('off', '"../off"', 'enabled = local.on'),
        'dependencies {\n  paths = [for name in local.names : "./../${name}"]\n}\n',
      ].join(''),
    },
    keys: Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'off', 'app'].map((name) => [name, name])),
    edges: ['a', 'b', 'c', 'd', 'e'].map((name) => `app -> ${name}`),
  },
  {
    name: 'a unit that another includes and a third waits for',
    files: {
      'base/terragrunt.hcl': remoteState('${basename(get_terragrunt_dir())}'),
      'base/main.tf': '',
      'copy/terragrunt.hcl': include('base', '"../base/terragrunt.hcl"'),
      'bare/terragrunt.hcl': remoteState('bare'),
      'app/terragrunt.hcl': remoteState('app') + dependency('base', '"../base"') + dependency('bare', '"../bare"'),
    },
    keys: { base: 'base', copy: 'copy', bare: 'bare', app: 'app' },
    edges: ['app -> bare', 'app -> base'],
  },
  {
    name: 'nested stack files with values',
    files: {
      'root.hcl':
        locals('given = read_terragrunt_config("terragrunt.values.hcl")') +
        remoteState('${path_relative_to_include()} ${local.given.size} ${try(values.size, "unseen")}'),
      'catalog/db/terragrunt.hcl': UNIT,
      'catalog/app/terragrunt.hcl': UNIT + dependency('db', 'values.database'),
      'catalog/service/terragrunt.stack.hcl': `
        unit "db" {
          source = "\${get_repo_root()}/catalog/db"
          path   = "data/db"
          values = { size = values.size }
        }
        unit "app" {
          source = "\${get_repo_root()}/catalog//app"
          path   = "app"
          values = { size = values.size, database = "../data/db" }
        }`,
      'prod/terragrunt.stack.hcl': `
        ${locals('size = "large"')}
        stack "shop" {
          source = "../catalog/service"
          path   = "shop"
          values = { size = local.size }
        }
        unit "cache" {
          source = "../catalog/db"
          path   = "cache"
          values = { size = "small" }
          no_dot_terragrunt_stack = true
        }`,
    },
    keys: {
      'prod/cache': 'prod/cache small unseen',
      'prod/.terragrunt-stack/shop/.terragrunt-stack/app':
        'prod/.terragrunt-stack/shop/.terragrunt-stack/app large unseen',
      'prod/.terragrunt-stack/shop/.terragrunt-stack/data/db':
        'prod/.terragrunt-stack/shop/.terragrunt-stack/data/db large unseen',
    },
    edges: [
      'prod/.terragrunt-stack/shop/.terragrunt-stack/app -> prod/.terragrunt-stack/shop/.terragrunt-stack/data/db',
    ],
  },
]
