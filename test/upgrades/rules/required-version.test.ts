import { describe, expect, it } from 'vitest'
import { describeEvidence } from '@/lib/fleet/evidence'
import { call, extraction, output, release, resource, scanCaller, scanUnit } from '../../modules/support'
import { assessStacks, findingsOf, requires, verdictsOf } from '../../support/readiness'

const findings = (assessment, name = 'app') => findingsOf(assessment, name, 'required-version')

it('blocks the first release that a stack’s own constraint refuses, and not the last that it admits', async () => {
  const stacks = { app: { version: '1.3.9', code: requires('~> 1.3, < 1.9.8') } }
  const refused = await assessStacks('1.9.8', stacks)
  expect(verdictsOf(refused)).toEqual({ app: 'needs-work' })
  expect(findings(refused)).toMatchObject([
    { message: '`required_version` "~> 1.3, < 1.9.8" refuses 1.9.8.', evidence: [{ file: 'app/main.tf', line: 2 }] },
  ])
  expect(verdictsOf(await assessStacks('1.9.7', stacks))).toEqual({ app: 'ready' })
})

it('names a constraint that is none, and Terragrunt’s own', async () => {
  const invalid = await assessStacks('1.9.8', { app: { version: '1.3.9', code: requires('^1.3') } })
  expect(findings(invalid)[0].message).toContain('is not a constraint that 1.9.8 accepts')
  const unit = await scanUnit({ 'v1.0.0': release('>= 1.0') }, { code: 'terraform_version_constraint = "< 1.4"' })
  expect(findings(unit.assess('1.9.8'))[0].message).toBe('`terraform_version_constraint` "< 1.4" refuses 1.9.8.')
})

it('gives one finding for all the calls of one ref, with the module’s line and the callers’', async () => {
  const scanned = await scanCaller({ 'v1.0.0': release('< 1.4') }, { code: call('v1.0.0', '', { name: 'again' }) })
  expect(findings(scanned.assess('1.9.8')).map(({ evidence }) => evidence.map(describeEvidence))).toEqual([
    ['git.example.com/modules/svc@v1.0.0/versions.tf:2', 'app/main.tf:1', 'app/main.tf:5'],
  ])
})

describe('the remedy for a module', () => {
  async function remedyWith(later, spec = {}) {
    const scanned = await scanCaller({ 'v1.0.0': release('< 1.4', resource('a')), ...later }, { has: ['a'], ...spec })
    return findings(scanned.assess('1.9.8'))[0].remedy
  }

  it('names the nearest tag, and whether today’s version can run it', async () => {
    expect(await remedyWith({ 'v2.0.0': release('>= 1.3', resource('a')) })).toBe(
      'Use `v2.0.0`, the nearest tag that allows 1.9.8, or backport a wider constraint. `v2.0.0` works on 1.3.9 too.',
    )
    expect(await remedyWith({ 'v2.0.0': release('>= 1.5', resource('a')) })).toContain('does not work on 1.3.9')
  })

  it('does not say that a tag works on a release whose ordering bug would destroy with it', async () => {
    const remedyOn = async (version) => {
      const scanned = await scanCaller(extraction('< 1.3', '< 1.3', '>= 1.1'), { version, has: ['a', 'b'] })
      return findings(scanned.assess('1.9.8'))[0].remedy
    }
    expect(await remedyOn('1.2.5')).toMatch(
      /Applied with 1.2.5, `v3.0.0` can destroy objects, so change both together.$/,
    )
    expect(await remedyOn('1.2.6')).toMatch(/works on 1.2.6 too.$/)
  })

  it('never names a tag without what it destroys', async () => {
    expect(await remedyWith({ 'v2.0.0': release('>= 1.3') })).toContain('Upgrading to `v2.0.0` can destroy 1 object.')
  })

  it('passes over a tag that admits the target and would still fail on it', async () => {
    const later = { 'v2.0.0': release('>= 0.12', output('x', 'list(1)')), 'v3.0.0': release('>= 1.3', resource('a')) }
    expect(await remedyWith(later)).toBe(
      'Use `v3.0.0`: `v2.0.0`, the nearest tag that allows 1.9.8, uses what 1.9.8 rejects.',
    )
  })

  it('asks for a release only when every later tag was read', async () => {
    expect(await remedyWith({})).toBe('No later tag allows 1.9.8. Release one with a wider constraint.')
    expect(await remedyWith({ 'v2.0.0': { 'versions.tf': '{' } })).toBe(
      '`v2.0.0` could not be read. No later tag that was read allows 1.9.8.',
    )
  })

  it('names the latest tag for a branch, and no backport', async () => {
    const later = { 'v2.0.0': release('>= 1.3', resource('a')), 'old-work': release('< 1.4', resource('a')) }
    expect(await remedyWith(later, { ref: 'releases' })).toMatch(/^Use `v2.0.0`, the latest tag, which allows 1.9.8\./)
  })
})
