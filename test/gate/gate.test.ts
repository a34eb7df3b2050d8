import { describe, expect, it } from 'vitest'
import type { Condition } from '@/lib/gate/conditions'
import { judgeGate } from '@/lib/gate/gate'
import { fixtureText } from '../support/modules'
import { assessStacks, backendOf, type StackSpecs, stateOf, VALIDATION } from '../support/readiness'

const app = { version: '1.5.6', reads: ['net'] }

async function occurring(conditions: Condition[], stacks: StackSpecs, config?: string) {
  const { view } = await assessStacks('1.9.8', stacks, config)
  const found = [...judgeGate(conditions, view, null).occurrences.values()].flat()
  return found.map(({ stack, message, remedy, details }) => `${stack}: ${[message, ...details, remedy].join(' ')}`)
}

describe('broken-read', () => {
  it.each([
    ['bumps a producer too early', { pin: '1.9.8', writtenBy: '1.5.7', code: VALIDATION }],
    ['adds a validation to a 1.9 stack', { version: '1.9.8', code: VALIDATION }],
    ['adds a validation to an unpinned 1.9 stack', { writtenBy: '1.9.8', code: VALIDATION }],
    ['adds a producer that has no state yet', { pin: '1.9.8', code: VALIDATION }],
  ])('fails a change that %s', async (_, net) => {
    expect(await occurring(['broken-read'], { app, net })).toEqual([
      expect.stringMatching(/^net: `app` on 1\.5\.6 .* next apply: .* Upgrade it to 1\.5\.7\.$/),
    ])
  })

  it('fails a change that moves a reader onto a fragile release, once', async () => {
    const net = { version: '1.9.8', code: VALIDATION, holds: ['var'] }
    expect(await occurring(['broken-read'], { app: { ...app, pin: '1.5.6', version: '1.2.9' }, net })).toEqual([
      expect.stringContaining('today'),
    ])
  })

  it('passes a fleet that only the target would break, and the same bump once the reader has moved', async () => {
    const net = { version: '1.5.7', code: VALIDATION }
    expect(await occurring(['broken-read'], { app, net })).toEqual([])
    expect(await occurring(['broken-read'], { app: { ...app, pin: '1.5.7' }, net: { ...net, pin: '1.9.8' } })).toEqual(
      [],
    )
  })

  it('passes what is waived', async () => {
    const config = 'waivers: [{ rule: reader-breaks, stacks: [net], related: [app], reason: accepted }]'
    expect(await occurring(['broken-read'], { app, net: { version: '1.9.8', code: VALIDATION } }, config)).toEqual([])
  })
})

describe('destroy', () => {
  const renamed = (more = '') => ({
    app: {
      pin: '1.5.7',
      state: stateOf('app', '1.5.7', { hasResource: true }),
      code: `resource "null_resource" "that" {}\n${more}`,
    },
  })

  it('fails a rename with no moved block, and passes it with one or with a waiver', async () => {
    const moved = 'moved {\n  from = null_resource.this\n  to   = null_resource.that\n}\n'
    expect(await occurring(['destroy'], renamed())).toEqual([expect.stringContaining('`null_resource.this`')])
    expect(await occurring(['destroy', 'at-risk'], renamed(moved))).toEqual([])
    expect(
      await occurring(
        ['destroy'],
        renamed(),
        'waivers: [{ rule: pending-destroy, stacks: [app], addresses: null_resource.this, reason: meant }]',
      ),
    ).toEqual([])
  })
})

it('at-risk fails moves that the pinned release can misorder, and passes them on 1.2.6', async () => {
  const { after, state } = JSON.parse(fixtureText('moves/extract-then-count-v1-to-v3.json'))
  const on = (pin: string) => ({
    app: { pin, state: JSON.stringify(state), files: { ...after, 'backend.tf': backendOf('app') } },
  })
  expect(await occurring(['at-risk'], on('1.2.5'))).toEqual([expect.stringContaining('wrong order')])
  expect(await occurring(['at-risk', 'destroy'], on('1.2.6'))).toEqual([])
})

it('reports each stack with a named verdict', async () => {
  const assessment = await assessStacks('1.9.8', { app, net: { version: '1.5.7', code: VALIDATION } })
  expect([...judgeGate(['blocked', 'needs-work'], assessment.view, assessment).occurrences]).toMatchObject([
    ['blocked', [{ stack: 'net', message: expect.stringContaining('`app` runs 1.5.6') }]],
  ])
})
