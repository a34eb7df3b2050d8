import { describe, expect, it } from 'vitest'
import { movesJson, movesText } from '@/lib/reports/moves'
import { releaseFrom } from '@/lib/terraform/version'
import { unwrapped } from './reading'

const BLOCK = 'moved {\n  from = a.old\n  to   = a.new\n}'
const RESULT: Parameters<typeof movesJson>[0] = {
  replay: {
    ok: true,
    instances: [
      { address: 'a.same', finalAddress: 'a.same', outcome: 'kept' },
      { address: 'a.x', finalAddress: 'module.m[0].a.x', outcome: 'moved' },
      { address: 'a.old', finalAddress: 'a.old', outcome: 'destroyed', reason: 'the code no longer has it' },
    ],
    atRisk: ['a.x'],
  },
  suggestions: [{ module: '', from: 'a.old', to: 'a.new', block: BLOCK }],
  notes: ['A note.'],
}
const REFUSED: typeof RESULT = {
  replay: { ok: false, errors: [{ summary: 'Cyclic dependency in move statements', detail: 'main.tf:1' }] },
  suggestions: [],
  notes: [],
}

describe('the output of moves', () => {
  it('has the public JSON shape', () => {
    const { ok, instances, atRisk } = JSON.parse(movesJson(RESULT))
    expect([ok, instances[2], atRisk]).toEqual([
      true,
      { address: 'a.old', finalAddress: 'a.old', outcome: 'destroyed' },
      ['a.x'],
    ])
    expect(JSON.parse(movesJson(REFUSED))).toMatchObject({
      ok: false,
      errors: ['Cyclic dependency in move statements: main.tf:1'],
    })
  })

  it('puts losses first, only counts what is kept, and gives the ways out', () => {
    const text = movesText(RESULT, releaseFrom('1.2.5'))
    expect(text).toContain('With 1.2.5, of 3 managed instances: 1 destroyed, 1 moved and 1 kept. 1 is at risk.')
    expect(unwrapped(text)).toMatch(
      /At risk.*- a\.x Destroyed.*a\.old: the code.*a\.x → module\.m\[0\]\.a\.x.*1\.2\.6 or later.*changed arguments/,
    )
    expect(text).toContain(BLOCK.replace(/^/gm, '    '))
    expect(text).not.toContain('a.same')
  })

  it('says why Terraform would refuse', () => {
    expect(unwrapped(movesText(REFUSED, releaseFrom('1.9.8')))).toMatch(/1\.9\.8 would refuse.*Cyclic dependency/)
  })
})
