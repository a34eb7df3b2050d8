import { describe, expect, it } from 'vitest'
import { extraction, renamed, resource, USES } from '../../modules/support'
import { wavesOf } from '../../support/readiness'
import { at, outcomeOf, upgrade } from '../module/support'

describe.each(USES)('through $way', ({ scan }) => {
  it('stops at the tag whose moved block a later one deleted', async () => {
    const revisions = [resource('a'), resource('b') + renamed('a', 'b'), resource('b')]
    const { verdict, found, text, assessment } = await upgrade(revisions, { has: ['a'] }, {}, scan)
    expect([verdict, found]).toEqual(['needs-work', ['blocker module-stop']])
    expect(text).toContain('Apply `v2.0.0` first')
    expect(wavesOf(assessment)).toEqual([['app v2.0.0'], ['app v3.0.0']])
  })

  it('stops for the ordering bug, on the releases that have it', async () => {
    const wavesOn = async (version) => {
      const assessment = (await scan(extraction('>= 1.1'), { version, has: ['a', 'b'] })).assess(at('latest'))
      return [outcomeOf(assessment).verdict, wavesOf(assessment)]
    }
    expect(await wavesOn('1.2.5')).toEqual(['needs-work', [['app v2.0.0'], ['app v3.0.0']]])
    expect(await wavesOn('1.3.9')).toEqual(['ready', [['app v3.0.0']]])
  })
})
