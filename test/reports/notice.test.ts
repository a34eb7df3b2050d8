import { describe, expect, it } from 'vitest'
import { assessStacks, VALIDATION } from '../support/readiness'
import { render } from './reading'

const STACKS = {
  network: { version: '1.5.7', code: VALIDATION },
  dns: '1.5.7',
  payroll: { version: '1.5.7', code: VALIDATION },
  settled: '1.9.8',
}
const PARTNER = 'partners: [{ name: Acme, version: 1.5.6, reads: "s3://states/network.tfstate" }]'

describe('the notice for outside readers', () => {
  it('says which states change, who can still read them, and the smallest way out', async () => {
    const notice = await render('notice', { assessment: await assessStacks('1.9.8', STACKS) })
    const [, affected, harmless] = notice.split('\n## ')
    expect(affected?.match(/s3:[^`]+/g)).toEqual(['s3://states/network.tfstate', 's3://states/payroll.tfstate'])
    expect(affected).toContain('| 1.5.0–1.5.6 | 1.5.7 | `unsupported checkable object kind "var"` |')
    expect(affected).toMatch(/Safe before and after.*1\.3\.10, 1\.4\.7, 1\.5\.7 and later/)
    expect(harmless?.match(/s3:[^`]+/g)).toEqual(['s3://states/dns.tfstate'])
  })

  it('keeps to the states that outsiders are known to read, and names no partner', async () => {
    const assessment = await assessStacks('1.9.8', STACKS, PARTNER)
    const notice = await render('notice', { assessment })
    expect(notice).toContain('network.tfstate')
    expect(notice).not.toMatch(/payroll|dns|Acme/)
    expect(await render('notice', { assessment, filter: { q: ['payroll'] } })).toContain('payroll.tfstate')
  })

  it('asks nothing when the target locks nobody out', async () => {
    const notice = await render('notice', { assessment: await assessStacks('1.6.6', STACKS) })
    expect(notice).toContain('You need not do anything.')
  })

  it.each([
    ['a pin that state has not caught up with', { pin: '1.9.8', writtenBy: '1.5.7', code: VALIDATION }],
    ['a validation that was added and not yet applied', { version: '1.9.8', code: VALIDATION }],
    ['a state whose code is not known', { version: '1.5.7', code: null }],
  ])('warns of %s', async (_, network) => {
    expect(await render('notice', { assessment: await assessStacks('1.9.8', { network }) })).toContain(
      '| 1.5.0–1.5.6 | 1.5.7 |',
    )
  })
})
