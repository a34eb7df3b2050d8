import { bodySchemaNames, captures, declaration, schemaPaths } from './go-source'

type Source = (paths: RegExp) => string

export interface UpstreamNames {
  accepted: string[]
  /** Names that a configuration may not use. Every other release accepts them. */
  reserved: string[]
  /** Prefixes below which the release does not check names. */
  unchecked: string[]
}

const CHECK_RULE = 'checkRuleBlockSchema|variableValidationBlockSchema'
const LIFECYCLE = 'resourceLifecycleBlockSchema'

/** The Go declarations that hold the schema of each block. */
const MODULE_SCHEMAS: Record<string, string[]> = {
  '': ['configFileSchema'],
  terraform: ['terraformBlockSchema'],
  language: ['languageBlockSchema'],
  variable: ['variableBlockSchema'],
  'variable.validation': [CHECK_RULE],
  output: ['outputBlockSchema'],
  'output.precondition': [CHECK_RULE],
  module: ['moduleBlockSchema'],
  'module.lifecycle': ['moduleLifecycleBlockSchema'],
  provider: ['providerBlockSchema'],
  resource: ['[rR]esourceBlockSchema'],
  'resource.lifecycle': [LIFECYCLE],
  'resource.lifecycle.precondition': [CHECK_RULE],
  'resource.lifecycle.postcondition': [CHECK_RULE],
  'resource.lifecycle.action_trigger': ['actionTriggerSchema'],
  data: ['dataBlockSchema'],
  'data.lifecycle': [LIFECYCLE],
  ephemeral: ['ephemeralBlockSchema|dataBlockSchema'],
  'ephemeral.lifecycle': [LIFECYCLE],
  action: ['actionBlockSchema', 'commonActionAttributes'],
  check: ['checkBlockSchema'],
  'check.assert': [CHECK_RULE],
  moved: ['movedBlockSchema'],
  import: ['importBlockSchema'],
  removed: ['removedBlockSchema'],
  'removed.lifecycle': ['removedLifecycleBlockSchema'],
}

const OVERRIDES = ['', 'run.', 'mock_provider.'].flatMap((parent): [string, string[]][] => [
  [`${parent}override_resource`, ['decodeOverrideBlock', 'overrideResourceBlockSchema']],
  [`${parent}override_data`, ['decodeOverrideBlock', 'overrideResourceBlockSchema']],
  [`${parent}override_module`, ['decodeOverrideBlock', 'overrideModuleBlockSchema']],
])
const TEST_SCHEMAS: Record<string, string[]> = {
  '': ['testFileSchema', 'loadTestFile'],
  test: ['testFileConfigBlockSchema'],
  run: ['testRunBlockSchema'],
  'run.assert': [CHECK_RULE],
  'run.plan_options': ['testRunOptionsBlockSchema'],
  'run.module': ['testRunModuleBlockSchema'],
  mock_provider: ['mockProviderSchema', 'mockDataSchema', 'mockProviderBlockSchema'],
  'mock_provider.mock_resource': ['mockResourceSchema', 'mockResourceBlockSchema'],
  'mock_provider.mock_data': ['mockResourceSchema', 'mockResourceBlockSchema'],
  ...Object.fromEntries(OVERRIDES),
}

/** 0.11 has no schemas. These are the keys that config/loader_hcl.go looks for. */
const SYNTAX_OF_0_11 = Object.entries({
  '': 'atlas data locals module output provider resource terraform variable',
  variable: 'default description type',
  output: 'depends_on description sensitive value',
  module: 'providers source version',
  provider: 'alias version',
  resource: 'connection count depends_on lifecycle provider provisioner',
  'resource.lifecycle': 'create_before_destroy ignore_changes prevent_destroy',
  data: 'count depends_on lifecycle provider',
  'data.lifecycle': 'create_before_destroy ignore_changes prevent_destroy',
}).flatMap(([parent, names]) => names.split(' ').map((name) => `syntax:${below(parent, name)}`))

const BACKEND_FOLDERS: Record<string, string> = { azurerm: 'azure', etcd: 'etcdv2' }
const OLD_BACKENDS = ['backend:artifactory', 'backend:etcd']

function below(parent: string, name: string): string {
  return parent ? `${parent}.${name}` : name
}

function prefixed(prefix: string, names: string[]): string[] {
  return names.map((name) => prefix + name)
}

/** What one release's source declares. */
export function namesIn(source: Source): UpstreamNames {
  const backends = backendNames(source)
  const provisioners = provisionerNames(source)
  const oldFunctions = source(/^config\/(interpolate_funcs|raw_config)\.go$/)
  const newFunctions = source(/^lang\/functions\.go$/)
  const functions = prefixed('function:', functionNames(newFunctions || oldFunctions))
  if (!newFunctions) {
    const objects = prefixed('object:', [
      'terraform.env',
      'terraform.workspace',
      'path.cwd',
      'path.module',
      'path.root',
    ])
    return {
      accepted: [
        ...SYNTAX_OF_0_11,
        ...functions,
        ...objects,
        ...backends.accepted,
        ...OLD_BACKENDS,
        ...provisioners,
        'builtin:terraform_remote_state.environment',
      ],
      reserved: [],
      unchecked: [
        ...backends.unchecked,
        ...OLD_BACKENDS.map((name) => `${name}.`),
        ...['syntax:terraform.', 'experiment:', 'connection:', 'test:', 'builtin:terraform_remote_state'],
      ],
    }
  }
  const configs = source(/^configs\/\w+\.go$/)
  const tests = prefixed('test:', testPaths(configs))
  const prefixes = caseLabels(declaration(source(/^addrs\/parse_ref\.go$/), 'parseRef'))
  const experiments = source(/^experiments\/experiment\.go$/)
  return {
    accepted: [
      ...prefixed('syntax:', blockPaths(configs, MODULE_SCHEMAS)),
      ...functions,
      ...objectNames(source, prefixes),
      ...captures(experiments, /^\s+registerCurrentExperiment\((\w+)\)/gm).flatMap((constant) =>
        prefixed('experiment:', captures(experiments, new RegExp(`${constant}\\s+= Experiment\\("(\\w+)"`, 'g'))),
      ),
      ...backends.accepted,
      ...provisioners,
      ...connectionNames(source),
      ...builtInNames(source),
      ...tests,
    ],
    reserved: [
      ...prefixed('variable-name:', bodySchemaNames(configs, 'moduleBlockSchema')),
      ...prefixed('resource-type:', prefixes),
    ],
    unchecked: [...backends.unchecked, ...(tests.length === 0 ? ['test:'] : [])],
  }
}

/** A block's names count only in a release that has the block. */
function blockPaths(code: string, schemas: Record<string, string[]>): string[] {
  const paths: string[] = []
  for (const [block, declarations] of Object.entries(schemas)) {
    if (block && !paths.includes(block)) continue
    paths.push(...declarations.flatMap((name) => bodySchemaNames(code, name)).map((name) => below(block, name)))
  }
  return paths
}

function testPaths(code: string): string[] {
  // Terraform passes the name of this argument to the function that holds the schema.
  const given = (block: string): string => `${block}.${block.endsWith('module') ? 'outputs' : 'values'}`
  return blockPaths(code, TEST_SCHEMAS).flatMap((path) =>
    /override_(resource|data|module)$/.test(path) ? [path, given(path)] : [path],
  )
}

function functionNames(code: string): string[] {
  const names = [...captures(code, /^\s+"(\w+)":\s+\S/gm), ...captures(code, /\w\["(\w+)"\] = /g)]
  // Only `terraform console` has this one.
  return names.filter((name) => name !== 'type')
}

function caseLabels(body: string): string[] {
  return captures(body, /^\tcase (.*):$/gm).flatMap((labels) => captures(labels, /"(\w+)"/g))
}

function objectNames(source: Source, prefixes: string[]): string[] {
  const code = source(/^(terraform|tofu)\/evaluate(_data)?\.go$/)
  const attributes = (method: string): string[] => caseLabels(declaration(code, method))
  // The case for `env` only explains that it has gone.
  const ofTerraform = attributes('GetTerraformAttr').filter((name) => name !== 'env')
  return [
    ...prefixed('object:terraform.', ofTerraform),
    ...prefixed('object:tofu.', prefixes.includes('tofu') ? ofTerraform : []),
    ...prefixed('object:path.', attributes('GetPathAttr')),
    ...(prefixes.includes('resource') ? ['object:resource'] : []),
  ]
}

function backendNames(source: Source): Pick<UpstreamNames, 'accepted' | 'unchecked'> {
  const init = declaration(source(/^backend\/init\/init\.go$/), 'Init|init')
  const types = captures(init, /^\s+"(\w+)":\s+(?:func|deprecateBackend)/gm)
  const names = { accepted: prefixed('backend:', types), unchecked: Array<string>() }
  for (const type of types) {
    const folder = BACKEND_FOLDERS[type] ?? type
    const code = source(new RegExp(`^(backend/(remote-state/)?)?${folder}/(backend|consts?|constants)\\.go$`))
    const paths = schemaPaths(
      ['New', 'ConfigSchema', 'init', 'schema'].map((name) => declaration(code, name)).join(),
      code,
    )
    if (paths.length === 0) names.unchecked.push(`backend:${type}.`)
    names.accepted.push(...prefixed(`backend:${type}.`, paths))
  }
  return names
}

function provisionerNames(source: Source): string[] {
  return ['file', 'local-exec', 'remote-exec', 'chef', 'habitat', 'puppet', 'salt-masterless'].flatMap((type) => {
    const code = source(new RegExp(`^builtin/provisioners/${type}/resource_provisioner\\.go$`))
    const paths = schemaPaths(declaration(code, 'Provisioner|GetSchema'), code).filter((path) => !path.includes('.'))
    return code ? [`provisioner:${type}`, ...prefixed(`provisioner:${type}.`, paths)] : []
  })
}

function connectionNames(source: Source): string[] {
  const code = source(/^(communicator\/shared\/shared|terraform\/(eval|node_resource)_validate)\.go$/)
  return prefixed('connection:', schemaPaths(declaration(code, '[cC]onnectionBlockSupersetSchema'), code))
}

function builtInNames(source: Source): string[] {
  const code = source(/^builtin\/providers\/(terraform|tf)\/\w+\.go$/)
  const types = { terraform_data: 'dataStoreResourceSchema', terraform_remote_state: 'dataSourceRemoteStateGetSchema' }
  return [
    ...Object.entries(types).flatMap(([type, schema]) => {
      const paths = schemaPaths(declaration(code, schema), code).filter((path) => !path.includes('.'))
      return paths.length > 0 ? [`builtin:${type}`, ...prefixed(`builtin:${type}.`, paths)] : []
    }),
    ...prefixed('function:provider::terraform::', captures(code, /"((?:en|de)code_\w+)"/g)),
  ]
}
