import type { Files } from './temporary'

/** The producer `net` has the outputs `a` and `b`, and then loses `a`. `db` has only `c`. */
export const OUTPUTS = { a: 'output "a" { value = "1" }\n', b: 'output "b" { value = "2" }\n' }
export const OTHER_OUTPUT = 'output "c" { value = "3" }\n'

/** `unknown-set` readers do not break, and tfleet warns of them. */
export type Expected = 'breaks' | 'works' | 'unknown-set'

/** Gives the `backend` and `config` arguments for a producer, whose name is an HCL template. */
export type Locate = (producer: string) => string

const NET = 'data.terraform_remote_state.net'
const out = (value: string): string => `output "x" { value = ${value} }\n`
const call = (argument: string): string => `module "m" {\n source = "./m"\n ${argument}\n}\n`
const resource = (body: string): string => `resource "terraform_data" "x" {\n${body}\n}\n`

/** The files of a reader, by case. */
export function remoteStateCases(locate: Locate): [string, Expected, Files][] {
  const block = (more = '', producer = 'net'): string =>
    `data "terraform_remote_state" "net" {\n${locate(producer)}\n${more}\n}\n`
  const root = (code: string, more = ''): Files => ({ 'main.tf': block(more) + code })
  const passing = (variable: string, code: string, more = ''): Files => ({
    ...root(call(`net = ${NET}.outputs\n${more}`)),
    'm/main.tf': `variable "net" {\n${variable}\n}\n${code}`,
  })
  const both = (code: string): Files => ({ 'main.tf': block('for_each = toset(["net", "db"])', '${each.key}') + code })
  const when = (flag: boolean, code: string): Files => root(`variable "on" { default = ${flag} }\n${code}`)
  return [
    ['an attribute', 'breaks', root(out(`${NET}.outputs.a`))],
    ['another output', 'works', root(out(`${NET}.outputs.b`))],
    ['an index', 'breaks', root(out(`${NET}.outputs["a"]`))],
    ['an index from a variable', 'breaks', root(`variable "k" { default = "a" }\n${out(`${NET}.outputs[var.k]`)}`)],
    ['a template', 'breaks', root(out(`"id-\${${NET}.outputs.a}"`))],
    [
      'a chain of locals',
      'breaks',
      root(`locals {\n s = ${NET}\n o = { n = local.s.outputs }\n}\n${out('local.o.n.a')}`),
    ],
    ['a local that nothing uses', 'breaks', root(`locals { id = ${NET}.outputs.a }\n`)],
    ['try around a local that fails', 'breaks', root(`locals { id = ${NET}.outputs.a }\n${out('try(local.id, "")')}`)],
    ['try', 'works', root(out(`try(${NET}.outputs.a, "")`))],
    ['try around the object alone', 'breaks', root(out(`try(${NET}.outputs, {}).a`))],
    ['try with the old name last', 'works', root(out(`try(${NET}.outputs.b, ${NET}.outputs.a)`))],
    ['try with no name left', 'breaks', root(out(`try(${NET}.outputs.z, ${NET}.outputs.a)`))],
    ['a test with can', 'works', root(out(`can(${NET}.outputs.a) ? ${NET}.outputs.a : ""`))],
    ['lookup with a default', 'works', root(out(`lookup(${NET}.outputs, "a", "")`))],
    ['lookup with no default', 'breaks', root(out(`lookup(${NET}.outputs, "a")`))],
    ['coalesce', 'breaks', root(out(`coalesce(${NET}.outputs.a, "x")`))],
    ['defaults', 'works', root(out(`${NET}.outputs.a`), 'defaults = { a = "" }')],
    ['defaults for another output', 'breaks', root(out(`${NET}.outputs.a`), 'defaults = { b = "" }')],
    ['merge over a default', 'works', root(out(`merge({ a = "" }, ${NET}.outputs).a`))],
    ['merge with other names', 'breaks', root(out(`merge({ z = "" }, ${NET}.outputs).a`))],
    ['the branch that is taken', 'breaks', when(true, out(`var.on ? ${NET}.outputs.a : ""`))],
    ['the branch that is not taken', 'works', when(false, out(`var.on ? ${NET}.outputs.a : ""`))],
    ['a resource', 'breaks', when(true, resource(`count = var.on ? 1 : 0\ninput = ${NET}.outputs.a`))],
    ['a resource with no instance', 'works', when(false, resource(`count = var.on ? 1 : 0\ninput = ${NET}.outputs.a`))],
    ['a splat', 'breaks', root(out(`${NET}[*].outputs.a`), 'count = 1')],
    ['one', 'breaks', root(out(`one(${NET}).outputs.a`), 'count = 1')],
    ['a key of for_each', 'breaks', both(out(`[${NET}["net"].outputs.a, ${NET}["db"].outputs.c]`))],
    ['other outputs by key', 'works', both(out(`[${NET}["net"].outputs.b, ${NET}["db"].outputs.c]`))],
    ['a loop with a filter', 'breaks', both(out(`[for k, s in ${NET} : s.outputs.a if k == "net"]`))],
    [
      'each.value',
      'breaks',
      both(resource(`for_each = { for k, s in ${NET} : k => s.outputs if k == "net" }\ninput = each.value.a`)),
    ],
    ['a module input', 'breaks', passing('', out('var.net.a'))],
    ['another output of a module input', 'works', passing('', out('var.net.b'))],
    ['try in a module', 'works', passing('', out('try(var.net.a, "")'))],
    ['an object type', 'breaks', passing('type = object({ a = string })', '')],
    ['an optional attribute', 'works', passing('type = object({ a = optional(string) })', out('var.net.a'))],
    [
      'a module that returns the outputs',
      'breaks',
      { 'main.tf': call('') + out('module.m.x.a'), 'm/main.tf': block() + out(`${NET}.outputs`) },
    ],
    ['the whole object', 'unknown-set', root(out(`jsonencode(${NET}.outputs)`))],
    ['a loop over the outputs', 'unknown-set', root(out(`[for name, value in ${NET}.outputs : value]`))],
    ['the whole object in a module', 'unknown-set', passing('', out('var.net'))],
  ]
}

const unit = (settings: string, inputs = '{ id = dependency.net.outputs.a }', code = ''): Files => ({
  'terragrunt.hcl': `dependency "net" {\n config_path = "../net"\n${settings}\n}\ninputs = ${inputs}\n`,
  'main.tf': code,
})
const loading = (value: string): Files => ({
  'net.hcl': 'dependency "net" {\n config_path = "../net"\n}\n',
  'terragrunt.hcl': `locals {\n shared = read_terragrunt_config("net.hcl")\n}\ninputs = { id = ${value} }\n`,
  'main.tf': '',
})
const MOCK = 'mock_outputs = { a = "mock" }\n'
const MERGED = `${MOCK}mock_outputs_merge_strategy_with_state = "shallow"\n`
const allowing = (...commands: string[]): string =>
  `mock_outputs_allowed_terraform_commands = ${JSON.stringify(commands)}`

/** With a fourth element, the producer loses `b` as well. */
export const DEPENDENCY_CASES: [string, Expected, Files, 'all'?][] = [
  ['an input', 'breaks', unit('')],
  ['try', 'works', unit('', '{ id = try(dependency.net.outputs.a, "") }')],
  ['mocks that are not merged', 'breaks', unit(MOCK)],
  ['mocks, once no output is left', 'works', unit(MOCK), 'all'],
  ['merged mocks', 'works', unit(MERGED)],
  ['mocks merged by the old setting', 'works', unit(`${MOCK}mock_outputs_merge_with_state = true`)],
  ['merged mocks for plan only', 'breaks', unit(MERGED + allowing('init', 'validate', 'plan'))],
  ['merged mocks for plan and apply', 'works', unit(MERGED + allowing('plan', 'apply'))],
  ['skip_outputs', 'works', unit(`${MOCK}skip_outputs = true`)],
  [
    'the whole object as an input',
    'breaks',
    unit('', '{ net = dependency.net.outputs }', `variable "net" { type = any }\n${out('var.net.a')}`),
  ],
  ['a file that it loads', 'breaks', loading('local.shared.dependency.net.outputs.a')],
  ['another output of a file that it loads', 'works', loading('local.shared.dependency.net.outputs.b')],
  ['every output as an input', 'unknown-set', unit('', 'dependency.net.outputs')],
]
