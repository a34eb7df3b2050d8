import { describe, expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { tfleet } from '../support/cli'
import { makeRepo } from '../support/git'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'

const RESOURCE = 'resource "null_resource" "a" {}\n'
const MOVED = 'moved {\n  from = null_resource.a\n  to = module.m.null_resource.a\n}\n'

function moves(files: Files, ...more: string[]) {
  const state = stateFile('moves', { version: '1.5.7', resources: ['null_resource.a'] })
  const cwd = writeFiles(temporaryDirectory(), { 'old.tfstate': state, 'old/main.tf': RESOURCE, ...files })
  return tfleet(['moves', '--state', 'old.tfstate', '--from', 'old', '--to', 'new', '--using', '1.9.8', ...more], {
    cwd,
  })
}

describe('tfleet moves', () => {
  const moved = { ok: true, instances: [{ finalAddress: 'module.m.null_resource.a', outcome: 'moved' }], atRisk: [] }

  it('follows a move into a module that lies beside the root', async () => {
    const files = { 'new/main.tf': `module "m" { source = "../shared" }\n${MOVED}`, 'shared/main.tf': RESOURCE }
    const { code, stdout } = await moves(files, '--format', 'json', '--fail-on', 'destroy,at-risk')
    expect([code, JSON.parse(stdout)]).toMatchObject([0, moved])
  })

  it('fetches a module from a mirror', async () => {
    const repo = makeRepo({ 'main.tf': RESOURCE })
    repo.tag('v1')
    const files = { 'new/main.tf': `module "m" { source = "git::https://git.example.com/m?ref=v1" }\n${MOVED}` }
    const mirror = ['--offline', '--mirror', `https://git.example.com/m=${repo.directory}`]
    expect(JSON.parse((await moves(files, '--format', 'json', ...mirror)).stdout)).toMatchObject(moved)
  })

  it('exits with 1 for a destroy only when asked to', async () => {
    const renamed = { 'new/main.tf': 'resource "null_resource" "b" {}\n' }
    expect(await moves(renamed)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 destroyed') })
    expect((await moves(renamed, '--fail-on', 'destroy')).code).toBe(1)
  })

  it('answers with 0 when Terraform would refuse the code', async () => {
    const { code, stdout } = await moves({ 'new/main.tf': RESOURCE + MOVED }, '--format', 'json')
    expect([code, JSON.parse(stdout).ok]).toEqual([0, false])
  })

  it.each<[Files, string]>([
    [{}, 'Cannot read the folder new'],
    [{ 'new/main.tf': RESOURCE, 'old.tfstate': '{"version": 4, "terraform_version": "1.5' }, 'cut off'],
  ])('refuses what it cannot read', async (files, cause) => {
    expect(await moves(files)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
  })
})

describe('tfleet moves as a gate', () => {
  const counted = 'variable "n" { default = 1 }\nresource "null_resource" "a" { count = var.n }\n'

  it.each<[string, Files]>([
    ['does not parse', { 'new/main.tf': 'resource "null_resource" "b" {' }],
    ['could not be read', { 'new/main.tf': `module "m" { source = "../absent" }\n${MOVED}` }],
    ['would be rejected', { 'new/main.tf': RESOURCE + MOVED }],
    ['terraform.tfvars', { 'new/main.tf': counted, 'new/terraform.tfvars': 'n = [' }],
  ])('exits with 2 when it cannot judge: %s', async (cause, files) => {
    expect(await moves(files, '--fail-on', 'destroy')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    })
    expect((await moves(files, '--fail-on', 'destroy', '--allow-incomplete')).code).toBe(0)
  })

  it('takes mirrors and variables from tfleet.yaml', async () => {
    const repo = makeRepo({ 'main.tf': RESOURCE })
    repo.tag('v1')
    const mirrored = {
      'new/main.tf': `module "m" { source = "git::https://git.example.com/m?ref=v1" }\n${MOVED}`,
      'tfleet.yaml': `modules: { offline: true, mirrors: { "https://git.example.com/m": "${repo.directory}" } }`,
    }
    const configured = { 'new/main.tf': counted, 'tfleet.yaml': 'repos: [{ source: ., vars: { n: 0 } }]' }
    expect((await moves(mirrored, '--fail-on', 'destroy')).code).toBe(0)
    expect((await moves(configured, '--fail-on', 'destroy')).code).toBe(1)
  })
})
