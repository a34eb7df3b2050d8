import { describe, expect, test } from 'vitest'
import { Budget } from '@/lib/hcl/scope'
import { fromPlain } from '@/lib/hcl/values'
import { ModuleInstance } from '@/lib/terraform/module/instance'
import { asOneModule, beneath } from '@/lib/terraform/module/outline-tree'
import { surveyModule } from '@/lib/terraform/module/survey'
import { libraryOf, loadModule, outlineOf } from '../support/modules'

const call = (name, source, more = '') => `module "${name}" {\n  source = "${source}"\n  ${more}\n}\n`
const requires = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`
const featuresOf = (files) => outlineOf(files).outline.features.map(({ feature, line }) => `${feature}:${line}`)

describe('the outline', () => {
  test('holds the interface, and no value', () => {
    const text = `
terraform {
  required_providers {
    cloud = { source = "Acme/cloud", version = ">= 2" }
  }
}
variable "a" { type = object({ z = optional(string, "hunter2"), b = list(number) }) }
variable "b" { default = "hunter2" }
resource "aws_vpc" "v" {
  count = 1
  token = "hunter2"
}
output "o" { value = [module.m[0].id, data.terraform_remote_state.up.outputs.cidr, "hunter2"] }
${call('m', 'git::https://me:hunter2@host.test/m.git?ref=v1&sshkey=hunter2', 'password = "hunter2"')}`
    const tree = outlineOf({ 'main.tf': text }, 'terraform', libraryOf({ v1: { 'v.tf': requires('< 1') } }))
    expect(tree.outline).toMatchObject({
      variables: [
        { name: 'a', required: true, type: 'object({b = list(number), z = optional(string)})' },
        { name: 'b', required: false, type: 'any' },
      ],
      outputs: ['o'],
      providers: [{ name: 'acme/cloud', constraints: ['>= 2'] }, { name: 'hashicorp/aws' }],
      resources: [{ name: 'aws_vpc.v', repeat: 'count', line: 9 }],
      calls: [{ arguments: ['password'], usedOutputs: ['id'], link: { repo: 'host.test/m', tag: 'v1' } }],
    })
    expect(tree.children.get('m').outline.constraints).toEqual([{ text: '< 1', file: 'v.tf', line: 2 }])
    expect(JSON.stringify(tree.outline)).not.toContain('hunter2')
  })

  test('follows override, JSON and .tofu files, and skips hidden ones', () => {
    const files = {
      'a.tf': requires('1'),
      'a.tofu': requires('2'),
      'b.tf.json': '{"terraform": {"required_version": "3"}}',
      '.c.tf': requires('4'),
    }
    const constraints = (...args) => outlineOf(...args).outline.constraints.map(({ text }) => text)
    expect([constraints(files), constraints(files, 'opentofu')]).toEqual([
      ['1', '3'],
      ['2', '3'],
    ])
    expect(constraints({ ...files, '0_override.tf': requires('5') })).toEqual(['5'])
  })

  test('finds triggers in JSON syntax', () => {
    const json = {
      terraform: { encryption: { state: { method: 'method.aes_gcm.a' } } },
      variable: { v: { validation: [{}] } },
      check: { c: {} },
    }
    const { triggers } = outlineOf({ 'a.tf.json': JSON.stringify(json) }).outline
    expect(triggers.map(({ trigger }) => trigger)).toEqual(['encrypted', 'var', 'check'])
  })

  test('finds maps written as blocks, and does not take a type for a removed function', () => {
    expect(featuresOf({ 'a.tf': `locals {\n  tags {}\n}\n${call('m', './m', 'tags {}')}` })).toEqual([
      'map-as-block:2',
      'map-as-block:6',
    ])
    expect(featuresOf({ 'a.tf': 'variable "a" { type = list(map(string)) }' })).toEqual([])
  })

  test.each([
    ['./absent', /no Terraform files/],
    ['../up', /outside the repo/],
    ['./', /calls itself/],
    ['${var.a}', /depends on var\.a/],
    ['s3::https://host.test/m.zip', /not s3 sources/],
    ['github.com/a/b', /host is down/],
  ])('says why %s cannot be followed', (source, problem) => {
    const { outline, children } = outlineOf({ 'main.tf': `variable "a" {}\n${call('m', source)}` })
    expect([outline.calls[0].link.problem, children.get('m')]).toEqual([expect.stringMatching(problem), null])
  })

  test('refuses calls that multiply without end', () => {
    const level = (depth) => [`m${depth}/main.tf`, call('a', `../m${depth + 1}`) + call('b', `../m${depth + 1}`)]
    let tree = outlineOf({
      'main.tf': call('a', './m0'),
      ...Object.fromEntries(Array.from({ length: 30 }, (_, depth) => level(depth))),
    })
    while (tree.children.get('a')) tree = tree.children.get('a')
    expect(tree.outline.calls[0].link.problem).toMatch(/limit of 20,000 module calls/)
  })

  test('a unit’s own files replace those of its source', () => {
    const own = outlineOf({ 'versions.tf': 'resource "a" "own" {}' })
    const source = beneath(own.outline, outlineOf({ 'versions.tf': requires('1'), 'main.tf': 'resource "a" "b" {}' }))
    expect(source.outline.constraints).toEqual([])
    expect(asOneModule(own, source).outline.resources.map(({ name }) => name)).toEqual(['a.b', 'a.own'])
  })
})

describe('the survey', () => {
  function survey(files, given = {}) {
    const inputs = fromPlain(given)
    const context = { tool: 'terraform', workspace: 'dev', budget: new Budget(), home: null }
    return surveyModule(new ModuleInstance(loadModule(files), (name) => inputs.get(name), context))
  }
  const reader = (config, more = '') =>
    `data "terraform_remote_state" "up" {\n  backend = "s3"\n  config = ${config}\n  ${more}\n}\n`
  const DECLARATIONS = `
variable "unset" {}
variable "names" { type = set(string) }
variable "options" {
  type    = object({ size = optional(number, 3) })
  default = {}
}
locals {
  loop = local.loop
}
resource "t" "keyed" { for_each = { a = 1 } }
${call('m', './m', 'n = 2')}`
  const CHILD = 'variable "n" {}\noutput "twice" { value = var.n * 2 }'

  test.each([
    ['for_each = var.names', ['1', 'b']],
    ['for_each = false ? var.names : []', []],
    ['for_each = t.keyed', ['a']],
    ['count = var.options.size', 3],
    ['count = module.m.twice', 4],
    ['count = terraform.workspace == "dev" ? 1 : 0', 1],
    ['count = var.unset', undefined],
    ['count = local.loop', undefined],
    ['count = try(t.keyed["a"].size, 0)', undefined],
    ['count = -1', undefined],
    ['count = 1e9', undefined],
    ['for_each = ["a"]', undefined],
    ['for_each = toset([{}])', undefined],
  ])('%s', (argument, expected) => {
    const files = { 'main.tf': `${DECLARATIONS}resource "t" "r" {\n  ${argument}\n}`, 'm/main.tf': CHILD }
    expect(survey(files, { names: ['b', 1, 'b'] }).expansions['t.r']).toEqual(expected)
  })

  test('finds the reads of every instance of a child module', () => {
    const { reads } = survey({
      'main.tf': call('m', './m', 'for_each = toset(["a", "b"])\nname = each.key'),
      'm/main.tf': `variable "name" {}\n${reader('{ bucket = "b", key = var.name, secret_key = "hunter2" }', 'workspace = terraform.workspace')}`,
    })
    const block = 'module.m.data.terraform_remote_state.up'
    expect(reads.map(({ block, target }) => ({ block, target }))).toEqual(
      ['a', 'b'].map((name) => ({ block, target: { kind: 's3', bucket: 'b', key: `env:/dev/${name}` } })),
    )
  })

  test('keeps the known pieces of a read whose instances are unknown', () => {
    const { reads } = survey({
      'main.tf': `variable "v" {}\n${reader('{ bucket = "b", key = "a/${each.key}.tfstate" }', 'for_each = var.v')}`,
    })
    expect(reads[0].target).toEqual({
      kind: 'unresolved',
      bucket: ['b'],
      key: ['a/', '.tfstate'],
      reason: 'var.v has no value',
    })
  })

  test('a read that is switched off is none, and one on an unknown backend is not taken for S3', () => {
    const text = reader('{ bucket = "b", key = "k" }')
    expect(survey({ 'main.tf': reader('{}', 'count = 0') }).reads).toEqual([])
    expect(survey({ 'main.tf': text.replace('"s3"', 'var.backend') }).reads[0].target).toMatchObject({
      kind: 'unresolved',
      bucket: ['b'],
      key: ['k'],
    })
  })
})
