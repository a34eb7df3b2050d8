import { ACCEPTED_NAMES, type Name } from '@/lib/terraform/compatibility/names'
import type { Files } from './real-binary'

export interface Sample {
  files: Files
  command: string[]
  /** Fits what a binary prints if it lacks the name. Other errors say nothing, since a sample is not complete. */
  refusal: RegExp
  /** Another name that the sample uses. It says nothing of a release that lacks that one. */
  needs?: Name
}

const VALIDATE = ['validate', '-no-color']
const INIT = ['init', '-no-color', '-input=false', '-plugin-dir=.no-providers']

const UNLABELLED_BLOCKS =
  'terraform locals moved import removed language compatible_with atlas cloud encryption required_providers lifecycle validation precondition postcondition assert connection action_trigger config _ test variables plan_options override_resource override_data override_module'
const NAMED_BLOCKS = 'variable output module check run provider_meta state_store mock_provider mock_resource mock_data'

/** The labels of each kind of block. Every other name is written as an argument. */
const BLOCKS: Record<string, string> = {
  ...Object.fromEntries(UNLABELLED_BLOCKS.split(' ').map((type) => [type, ''])),
  ...Object.fromEntries(NAMED_BLOCKS.split(' ').map((type) => [type, '"a"'])),
  provider: '"terraform"',
  backend: '"local"',
  provisioner: '"local-exec"',
  resource: '"null_resource" "a"',
  data: '"null_data_source" "a"',
  ephemeral: '"null_resource" "a"',
  action: '"null_action" "a"',
}
/** Where a name that is a block elsewhere is an argument. */
const ARGUMENTS =
  /^(terraform\.language|(variable|output)\.ephemeral|(resource|data|ephemeral|action|import)\.provider)$/
/** In these, a binary takes an unknown name for the provider's or the module's. */
const NEEDS_SCHEMA = /^(resource|data|ephemeral|module|provider)\.\w+$/
const BUILT_IN_PROVIDER = block(
  'terraform',
  block('required_providers', 'terraform = { source = "terraform.io/builtin/terraform" }\n'),
)

function block(header: string, body: string): string {
  return `${header} {\n${body}}\n`
}

function output(value: string, name = 'a'): string {
  return block(`output "${name}"`, `value = ${value}\n`)
}

function nested(path: string[], depth = 0): string {
  const name = path[depth]
  if (name === undefined) return ''
  const here = path.slice(0, depth + 1).join('.')
  const labels = here === 'run.module' ? '' : BLOCKS[name]
  if (labels === undefined || ARGUMENTS.test(here)) return `${name} = a\n`
  return block(`${name} ${labels}`, nested(path, depth + 1))
}

/** The names directly after a prefix. A binary reports each one that it lacks, so they can share one sample. */
function namesAfter(prefix: string): string[] {
  const rests = [...ACCEPTED_NAMES.keys()].flatMap((id) => (id.startsWith(prefix) ? id.slice(prefix.length) : []))
  return rests.filter((rest) => /^\w+$/.test(rest))
}

function argumentsAfter(prefix: string): string {
  return namesAfter(prefix)
    .map((name) => `${name} = null\n`)
    .join('')
}

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join('|'), 'im')
}

function unexpectedArgument(name = ''): string {
  return `named "${name}" is not expected here\\.(?! Did you mean to define a block)`
}

function refusalOf(path: string[]): RegExp {
  const name = `"(${path.join('|')})"`
  return anyOf(
    `(named|of type) ${name} (is|are) not expected`,
    `name ${name} is reserved`,
    `${name} is (defined|valid) only for`,
    '^Error: (Invalid|Unsupported) ((data|ephemeral) resource )?lifecycle',
    'Invalid required_providers block',
    'Postconditions are not allowed',
    'Invalid resource type',
    'CRASH',
    ...(path.includes('experiments') ? [] : ['experiment']),
  )
}

function inModule(code: string, refusal: RegExp): Sample {
  return { files: { 'main.tf': code }, command: VALIDATE, refusal }
}

function inResource(code: string, refusal: RegExp): Sample {
  return { ...inModule(block('resource "terraform_data" "a"', code), refusal), needs: 'builtin:terraform_data' }
}

function functionSample(name: string): Sample {
  if (name.includes('::'))
    return {
      files: { 'main.tf': BUILT_IN_PROVIDER + output(`${name}("")`) },
      // OpenTofu calls a provider's function only in a plan, and 1.9 crashes on these.
      command: ['plan', '-no-color', '-input=false'],
      refusal: /unknown (provider )?function|Missing newline|not found in provider|CRASH/i,
    }
  const calls = namesAfter('function:').map((each) => output(`${each}()`, each))
  return inModule(calls.join(''), anyOf(`no function named "${name}"`, `the "${name}" function was deprecated`))
}

function backendSample([type = '', argument]: string[]): Sample {
  // The argument that no backend has stops `init` before it sets the backend up.
  const code = block('terraform', block(`backend "${type}"`, `stop_here = 1\n${argumentsAfter(`backend:${type}.`)}`))
  const refusal = anyOf('(Unsupported|Unknown) backend', unexpectedArgument(argument))
  return { files: { 'main.tf': code }, command: INIT, refusal }
}

/** A configuration that uses the name. Null where only a provider, a state or the network could tell. */
export function sampleOf(id: Name): Sample | null {
  const name = id.slice(id.indexOf(':') + 1)
  const path = name.split('.')
  const [owner = '', argument] = path
  switch (id.slice(0, id.indexOf(':'))) {
    case 'function':
      return functionSample(name)
    case 'object':
      return name === 'resource' ? null : inModule(output(name), /Invalid "\w+" attribute|undeclared resource/)
    case 'variable-name':
      return inModule(block(`variable "${name}"`, ''), /Invalid variable name/)
    case 'experiment':
      return inModule(block('terraform', `experiments = [${name}]\n`), /^Error/m)
    case 'syntax':
      return NEEDS_SCHEMA.test(name) ? null : inModule(nested(path), refusalOf(path))
    case 'test':
      return { files: { 'main.tf': '', 'a.tftest.hcl': nested(path) }, command: VALIDATE, refusal: refusalOf(path) }
    case 'builtin': {
      const mode = owner === 'terraform_data' ? 'resource' : 'data'
      const body = argument === 'store' ? block(argument, '') : argument ? `${argument} = "local"\n` : ''
      return inModule(block(`${mode} "${owner}" "a"`, body), refusalOf(path))
    }
    case 'provisioner':
      return inResource(
        block(`provisioner "${owner}"`, argumentsAfter(`provisioner:${owner}.`)),
        anyOf('provisioner has been removed', unexpectedArgument(argument)),
      )
    case 'connection':
      return inResource(
        block('provisioner "local-exec"', `command = "a"\n${block('connection', argumentsAfter('connection:'))}`),
        anyOf(unexpectedArgument(name)),
      )
    case 'backend':
      return path.length > 2 || owner === 'cloud' ? null : backendSample(path)
    default:
      return null
  }
}
