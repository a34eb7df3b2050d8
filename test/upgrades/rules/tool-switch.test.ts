import { expect, it } from 'vitest'
import { assessStacks, findingsOf, scanStacks, severitiesOf, verdictsOf } from '../../support/readiness'

it('notes a move to OpenTofu, warns of a move back, and is quiet within one tool', async () => {
  const { assess } = await scanStacks({ tf: '1.15.5', tofu: 'tofu-1.9.1' })
  const severities = (target: string) => ['tf', 'tofu'].map((name) => severitiesOf(assess(target), name, 'tool-switch'))
  expect([severities('tofu-1.11'), severities('1.15.9')]).toEqual([
    [['note'], []],
    [[], ['warning']],
  ])
})

it('never takes a higher Terraform number for the OpenTofu target', async () => {
  expect(verdictsOf(await assessStacks('tofu-1.9.1', { tf: '1.15.5', tofu: 'tofu-1.9.1' }))).toEqual({
    tf: 'ready',
    tofu: 'done',
  })
})

it('warns that a bare removed block changes its meaning', async () => {
  const app = { version: 'tofu-1.9.1', code: 'removed {\n  from = null_resource.old\n}\n' }
  expect(findingsOf(await assessStacks('1.9.8', { app }), 'app', 'tool-switch')[1]).toMatchObject({
    severity: 'warning',
    evidence: [{ line: 1 }],
  })
})

it('keeps the providers at their versions', async () => {
  const [{ remedy }] = findingsOf(await assessStacks('tofu-1.9.1', { app: '1.5.7' }), 'app', 'tool-switch')
  expect(remedy).toContain('locked version')
  expect(remedy).not.toContain('-upgrade')
})
