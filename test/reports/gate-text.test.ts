import { describe, expect, it } from 'vitest'
import type { Condition } from '@/lib/gate/conditions'
import { judgeGate } from '@/lib/gate/gate'
import { describeGate } from '@/lib/reports/gate/text'
import { assessStacks, type StackSpecs, VALIDATION } from '../support/readiness'
import { unwrapped } from './reading'

const HAZARDS: Condition[] = ['broken-read', 'destroy', 'at-risk']

async function gate(stacks: StackSpecs, conditions = HAZARDS): Promise<string> {
  const assessment = await assessStacks('1.9.8', stacks)
  return unwrapped(describeGate(judgeGate(conditions, assessment.view, assessment)))
}

describe('the gate’s summary', () => {
  it('names the reader, the producer and the fix, and ends with the outcome', async () => {
    const text = await gate({
      network: { version: '1.9.8', code: VALIDATION },
      app: { version: '1.5.6', reads: ['network'] },
    })
    expect(text).toMatch(/^broken-read: 1 stack .*app on 1\.5\.6 cannot read network .*1\.5\.7/)
    expect(text).toMatch(/Not found: destroy and at-risk\. Failed: broken-read, in 1 of 2 stacks\. $/)
  })

  it('is short for a clean pass', async () => {
    expect(await gate({ app: '1.5.7' })).toBe('Not found: broken-read, destroy and at-risk. Passed: 1 stack checked. ')
  })

  it('names the stack and the cause of what it could not judge, and does not call that a pass', async () => {
    const text = await gate({
      network: { version: '1.9.8', state: '{"version": 4, "serial"' },
      app: { version: '1.5.6', reads: ['network'] },
    })
    expect(text).toMatch(/network: .*cut off.*\(rule unreadable-state\).*Not judged: .*in 1 of 2 stacks/)
    expect(text).not.toMatch(/Passed|Not found/)
  })

  it('puts stacks with the same cause on one line', async () => {
    const stacks = Object.fromEntries(
      Array.from({ length: 12 }, (_, index) => [`s${index}`, { version: '0.12.31', hasResource: true }]),
    )
    const text = await gate(stacks, ['needs-work'])
    expect(text.match(/ - /g)).toHaveLength(1)
    expect(text).toContain('and 4 more')
  })
})
