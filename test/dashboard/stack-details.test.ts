import { describe, expect, it } from 'vitest'
import {
  describeEvent,
  explainVersion,
  findingGroups,
  neighboursOf,
  pinEvidence,
  plannedRoute,
} from '@/lib/dashboard/stack-details'
import { stackNamed } from '../support/fleet'
import { assessStacks, VALIDATION } from '../support/readiness'

const HUB = {
  base: '1.5.7',
  hub: { version: '1.5.7', code: VALIDATION, reads: ['base'] },
  app: { version: '1.5.7', reads: ['hub'] },
  old: { version: '1.5.6', reads: ['hub'] },
  older: { version: '1.3.9', reads: ['hub'] },
  bare: {},
}
const PARTNER = 'partners: [{ name: acme, version: 1.5.6, reads: "s3://states/hub.tfstate" }]'

describe('a stack’s page', () => {
  it('shows the readers that its move breaks first, partners included', async () => {
    const assessment = await assessStacks('1.9.8', HUB, PARTNER)
    const neighbours = neighboursOf(assessment.view, stackNamed(assessment, 'hub'))
    expect(neighbours.map(({ name, relation, status }) => `${name} ${relation} ${status}`)).toEqual([
      'acme reader blocking',
      'old reader blocking',
      'older reader blocking',
      'app reader ok',
      'base producer ok',
    ])
  })

  it('does not call a reader safe when unread code could break it', async () => {
    const assessment = await assessStacks('1.9.8', {
      hub: { version: '1.5.7', code: null },
      app: HUB.app,
      old: HUB.old,
    })
    const neighbours = neighboursOf(assessment.view, stackNamed(assessment, 'hub'))
    expect(neighbours.map(({ name, status }) => `${name} ${status}`)).toEqual(['old doubtful', 'app ok'])
  })

  it('groups findings by rule, and loses none', async () => {
    const hub = stackNamed(await assessStacks('1.9.8', HUB), 'hub')
    const groups = findingGroups(hub)
    expect(groups[0]).toMatchObject({ rule: 'reader-breaks', severity: 'blocker', findings: { length: 2 } })
    expect(groups.flatMap(({ findings }) => findings)).toHaveLength(hub.findings.length)
  })

  it('has its steps of the plan, or the reason why there are none', async () => {
    const assessment = await assessStacks('1.9.8', HUB)
    const routeOf = (name) => plannedRoute(assessment, stackNamed(assessment, name).facts.id)
    expect(routeOf('hub')).toMatchObject({ steps: [{ wave: 2, to: '1.9.8' }], whyUnplanned: null })
    expect(routeOf('bare')).toEqual({ steps: [], whyUnplanned: expect.stringContaining('version is not known') })
  })

  it('names the file that decided an inherited pin', async () => {
    const assessment = await assessStacks(
      '1.9.8',
      { 'prod/app': { writtenBy: '1.5.7' } },
      { files: { 'prod/.terraform-version': '1.5.7\n' } },
    )
    const { code } = stackNamed(assessment, 'prod/app').facts.stack
    expect(pinEvidence(code, code.pin)).toMatchObject({ repo: 'live', file: 'prod/.terraform-version', line: 1 })
  })

  it.each([
    ['1.5.7', 'Pinned, and confirmed by its state.'],
    [{ pin: '1.9.8', writtenBy: '1.5.7' }, 'Pinned, and not yet confirmed by its state.'],
    [{ pin: '1.5.7', writtenBy: '1.9.8' }, 'Pinned, but 1.9.8 wrote its state.'],
    [{ pin: '1.5.7' }, 'Pinned. No state confirms it.'],
    [{ writtenBy: '1.5.7' }, 'lower bound'],
    [{}, 'Neither a pin nor a state names a version.'],
  ])('says how far the version of %j can be trusted', async (app, words) => {
    expect(explainVersion(stackNamed(await assessStacks('1.9.8', { app }), 'app').facts.versions)).toContain(words)
  })

  it.each([
    ['first_seen', null, '1.5.7', 'First seen, on 1.5.7'],
    ['first_seen', null, null, 'First seen, with no known version'],
    ['version_changed', '1.5.7', '1.9.8', 'Changed from 1.5.7 to 1.9.8'],
    ['version_changed', '1.9.8', '1.9.8', 'State written by 1.9.8'],
    ['retired', '1.5.7', null, 'Retired, on 1.5.7'],
  ])('words the event %s from %s to %s', (kind, from, to, words) => {
    expect(describeEvent({ at: '', kind, from, to, stateVersion: to })).toBe(words)
  })
})
