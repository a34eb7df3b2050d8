import { describe, expect, it } from 'vitest'
import { gateAnnotations } from '@/lib/reports/gate/annotations'
import { gateComment } from '@/lib/reports/gate/comment'
import { stateFile } from '@/lib/sample/state-file'
import { gate } from '../gate/support'
import { fleetOf, type StackSpecs } from '../support/readiness'

const version = '1.9.8'
const OLD = 'locals {}\nresource "null_resource" "old" {}\n'
const holding = (name: string, resources: string[], code: string): StackSpecs => ({
  [name]: { pin: version, state: stateFile('app', { version, resources }), files: { 'r.tf': code } },
})

describe('annotations', () => {
  it('stand on the changed line, with the path from the top of the repo', async () => {
    const { result } = await gate(fleetOf(holding('app', ['null_resource.old'], OLD)), {
      'app/r.tf': OLD.replace('old', 'new'),
    })
    const [first, ...rest] = gateAnnotations(result, { prefixes: new Map([['live', 'infra']]) }).split('\n')
    expect(first).toMatch(/^::error file=infra\/app\/r\.tf,line=2,title=tfleet%3A destroy::app: .*%0Amoved \{%0A/)
    expect(rest.join('\n')).toContain('Failed: destroy')
    expect(gateAnnotations(result, { prefixes: new Map() })).toMatch(/^::error title=/)
  })

  it('keep names from becoming commands', async () => {
    const name = '::error::a,b 100% ##[x]'
    const { result } = await gate(fleetOf(holding(name, ['null_resource.old'], OLD)), { [`${name}/r.tf`]: '' })
    const lines = gateAnnotations(result, { prefixes: new Map([['live', '']]) })
      .trimEnd()
      .split('\n')
    expect(lines[0]).toMatch(/^::error file=%3A%3Aerror%3A%3Aa%2Cb 100%25 ##\[x\]\/r\.tf,line=1,/)
    expect(lines[1]).toBe(`::stop-commands${lines.at(-1)!.slice(0, -2)}`)
  })

  it('show a gap as an error, or as a warning where gaps are allowed', async () => {
    const { result } = await gate(fleetOf({ app: version }), { 'app/r.tf': '\nlocals {' })
    const prefixes = new Map([['live', '']])
    expect(gateAnnotations(result, { prefixes }).match(/^::\w+ file=[^,]*/gm)).toEqual(['::error file=app/r.tf'])
    expect(gateAnnotations(result, { prefixes, allowIncomplete: true })).toMatch(/^::warning file=app\/r\.tf/)
  })
})

describe('the comment', () => {
  it('names the stacks that a passing change reaches', async () => {
    const { result } = await gate(fleetOf({ net: version, app: { version, reads: ['net'] }, other: version }), {
      'net/a.tf': '',
    })
    const comment = gateComment(result)
    expect(comment).toMatch(
      /^## tfleet: passed\n[^]*\| `net` \| Changed \| `net\/a\.tf` \|\n\| `app` \| Reads one of them \|/,
    )
    expect(comment).not.toContain('other')
  })

  it('fits GitHub’s limit, and says what it leaves out', async () => {
    const resources = Array.from({ length: 150 }, (_, index) => `module.m.null_resource.a[${index}]`)
    const names = Array.from({ length: 40 }, (_, index) => `a-stack-with-a-long-name-${index}`)
    const stacks = Object.assign(
      {},
      ...names.map((name) => holding(name, resources, 'module "m" { source = "../modules/m" }\n')),
    )
    const files = { 'modules/m/main.tf': 'resource "null_resource" "a" { count = 150 }\n' }
    const comment = gateComment((await gate(fleetOf(stacks, { files }), { 'modules/m/main.tf': '' })).result)
    expect(comment.length).toBeLessThan(65_536)
    expect(comment).toMatch(
      /^## tfleet: failed[^]*destroy: 40 stacks[^]*more: the text format lists them[^]*reaches 40 stacks/,
    )
  })
})
