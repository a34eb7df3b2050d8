import { describe, expect, it } from 'vitest'
import { scanStacks, severitiesOf } from '../support/readiness'
import type { Files } from '../support/temporary'

/** The severities of the findings of `language`, for each target. */
async function judged(version: string, code: string, targets: string[], files?: Files): Promise<string[]> {
  const { assess } = await scanStacks({ app: { version, code, files } })
  return targets.map((target) => severitiesOf(assess(target), 'app', 'language').join())
}

const output = (value: string) => `output "a" {\n  value = ${value}\n}\n`

describe('a sensitive value', () => {
  const SECRET = 'variable "token" {\n  sensitive = true\n}\n'
  const dynamic = (forEach: string, content = '') =>
    `dynamic "rule" {\n  for_each = ${forEach}\n  content {\n${content}}\n}\n`
  const resource = (body: string) => `${SECRET}resource "acme_firewall" "a" {\n${body}}\n`

  it('is refused in the for_each of a dynamic block until 1.10 and OpenTofu 1.9', async () => {
    const code = resource(dynamic('var.token != "" ? [1] : []'))
    const targets = ['1.6.0', '1.9.8', '1.10.3', 'tofu-1.8.11', 'tofu-1.9.1']
    expect(await judged('1.5.7', code, targets)).toEqual(['', 'blocker', '', 'blocker', ''])
  })

  it('marks the other result of a conditional from 1.6, or from 1.10 if the condition is constant', async () => {
    const code = (condition: string) =>
      `${SECRET}variable "on" {}\nlocals {\n  on = ${condition}\n}\n${output('local.on ? "a" : var.token')}`
    const targets = ['1.9.8', '1.10.3', 'tofu-1.9.1', 'tofu-1.11.5']
    expect(await judged('1.5.7', code('var.on'), targets)).toEqual(['blocker', 'blocker', 'blocker', 'blocker'])
    expect(await judged('1.5.7', code('terraform.workspace != ""'), targets)).toEqual(['', 'blocker', '', 'blocker'])
    expect(await judged('1.9.8', code('true'), ['1.10.3'])).toEqual(['blocker'])
  })

  it.each([
    ['an attribute', `resource "random_password" "a" {}\n${output('random_password.a.result != "" ? 1 : 2')}`],
    ['a module’s input', `${SECRET}module "m" {\n  source = "./m"\n  plain = var.token\n}\n${output('module.m.a')}`],
  ])('marks a conditional only from 1.10 if it is %s, which `validate` does not know', async (_, code) => {
    const files = { 'm/main.tf': `variable "plain" {}\n${output('var.plain != "" ? 1 : 2')}` }
    expect(await judged('1.5.7', code, ['1.9.8', '1.10.3'], files)).toEqual(['', 'blocker'])
    expect(await judged('1.9.8', code, ['1.10.3'], files)).toEqual(['blocker'])
  })

  it('is followed through the iterator of an outer dynamic block', async () => {
    const nested = (member: string) =>
      resource(dynamic('[{ token = var.token, name = "a" }]', dynamic(`rule.value.${member} != "" ? [1] : []`)))
    expect(await judged('1.5.7', nested('token'), ['1.9.8'])).toEqual(['blocker'])
    expect(await judged('1.5.7', nested('name'), ['1.9.8'])).toEqual([''])
  })

  it.each([
    ['vault_generic_secret', '.data["a"]', 'gap'],
    ['kubernetes_secret_v1', '', 'gap'],
    ['azuread_application_password', '.value', 'gap'],
    ['vault_generic_secret', '.path', ''],
    ['kubernetes_config_map', '.data', ''],
  ])('of a provider that is not listed, in %s%s: "%s"', async (type, attribute, severity) => {
    const code = `data "${type}" "a" {}\n${output(`data.${type}.a${attribute}`)}`
    expect(await judged('0.14.11', code, ['1.5.7'])).toEqual([severity])
  })
})

it.each([
  ['local.has_disk && var.disk.size > 1', 'gap'],
  ['!local.is_big || var.disk.size > 2', 'gap'],
  ['var.zones != [] && var.zones[0] == "a"', 'gap'],
  ['var.on && aws_eip.a[0].vpc', 'gap'],
  ['var.on && module.a[0].ready', 'gap'],
  ['var.on && try(aws_eip.a[0].vpc, false)', ''],
  ['aws_eip.a[0].vpc && aws_eip.a[0].id != ""', ''],
  ['local.loop && var.disk.size > 1', ''],
])('%s on a release that evaluates both sides: "%s"', async (expression, severity) => {
  const locals = ['has_disk = var.disk != null', 'is_big = var.on && local.has_disk', 'loop = local.loop']
  const files = { 'locals.tf': `locals {\n${locals.join('\n')}\n}\n` }
  expect(await judged('1.13.5', output(expression), ['tofu-1.9.1', 'tofu-1.11.5'], files)).toEqual([severity, ''])
})

it.each([
  'var.open ? { key = "a", role_arn = "a" } : { key = "b" }',
  'merge({ key = "a" }, var.open ? { role_arn = "a" } : {})',
  'merge({ role_arn = "a" }, var.open, { key = "a" })',
])('finds a dropped argument in the config %s', async (config) => {
  const code = `variable "open" {}\ndata "terraform_remote_state" "a" {\n  backend = "s3"\n  config = ${config}\n}\n`
  expect(await judged('1.9.8', code, ['1.10.3'])).toEqual(['blocker'])
})

it('takes a variable in prevent_destroy on OpenTofu 1.12 alone', async () => {
  const code = (value: string) =>
    `resource "terraform_data" "a" {\n  lifecycle {\n    prevent_destroy = ${value}\n  }\n}\n`
  expect(await judged('tofu-1.12.0', code('var.keep'), ['1.15.5', 'tofu-1.12.6'])).toEqual(['blocker', ''])
  expect(await judged('tofu-1.12.0', code('true'), ['1.15.5'])).toEqual([''])
})

it('has a gap for code that Terraform would not load, when a stack leaves OpenTofu', async () => {
  const own = { 'queue.tofu': 'resource "terraform_data" "a" {}\n' }
  expect(await judged('tofu-1.9.1', '', ['1.15.5', 'tofu-1.11.5'], own)).toEqual(['gap', ''])
  expect(await judged('tofu-1.9.1', '', ['1.15.5'], { ...own, 'queue.tf': own['queue.tofu'] })).toEqual([''])
  expect(await judged('1.5.7', '', ['1.15.5'], own)).toEqual([''])
})
