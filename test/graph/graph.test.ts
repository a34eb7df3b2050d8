import { describe, expect, it } from 'vitest'
import { graphOf } from '@/lib/graph/graph'
import { viewOf } from '@/lib/graph/view'
import { parseViewState } from '@/lib/graph/view-state'
import { afterWave } from '@/lib/graph/waves'
import { whatIf } from '@/lib/graph/what-if'
import { scanSample, stackNamed } from '../support/fleet'
import { assessStacks, VALIDATION } from '../support/readiness'
import { edgesOf } from './graphs'

const PARTNER = 'partners: [{ name: acme, version: 1.5.6, reads: ["s3://states/network.tfstate"] }]'
const FLEET = {
  network: { version: '1.5.7', code: VALIDATION },
  old: { version: '1.5.6', reads: ['network'] },
  safe: { version: '1.5.7', reads: ['network'] },
  unpinned: { version: '1.3.9', pin: null, reads: ['plain'] },
  plain: '1.5.7',
  moved: { version: '1.9.8', code: VALIDATION, holds: ['var'] },
  stranded: { version: '1.5.6', reads: ['moved'] },
}

function outcomes(assessment, name) {
  return whatIf(stackNamed(assessment, name))
    .impacts.map(({ id, outcome }) => `${assessment.view.nameOf(id)} ${outcome}`)
    .sort()
}

describe('the graph of a fleet', () => {
  it('tells broken reads from those that block a move, a partner’s too', async () => {
    expect(edgesOf(graphOf(await assessStacks('1.9.8', FLEET, PARTNER)))).toEqual([
      'acme -> network blocking',
      'old -> network blocking',
      'safe -> network ok',
      'stranded -> moved broken',
      'unpinned -> plain ok',
    ])
  })

  it('keeps of a selection its own edges, its partners and the whole fleet’s colours', async () => {
    const assessment = await assessStacks('1.9.8', FLEET, PARTNER)
    const part = graphOf(
      assessment,
      ['network', 'safe', 'stranded'].map((name) => stackNamed(assessment, name).facts.id),
    )
    expect(edgesOf(part)).toEqual(['acme -> network blocking', 'safe -> network ok'])
    expect(part.releases).toEqual(graphOf(assessment).releases)
  })
})

describe('the fleet after a wave', () => {
  it('shows a read as mended before its producer moves, and no sooner than its reader does', async () => {
    const graph = graphOf(await assessStacks('1.9.8', FLEET, PARTNER))
    const waves = [...Array(graph.waves + 1).keys()].map((wave) => afterWave(graph, wave))
    const firstWhere = (test) => waves.findIndex(test)
    const moveOf = (name) =>
      firstWhere(({ nodes }) =>
        nodes.some((node, index) => node.name === name && node.release !== graph.nodes[index].release),
      )
    const fixed = firstWhere((then) => edgesOf(then).includes('old -> network ok'))
    expect(fixed).toBe(moveOf('old'))
    expect(fixed).toBeLessThan(moveOf('network'))
  })

  it('calls a stack done only after its last step, and never makes one ready', async () => {
    const graph = graphOf((await scanSample()).assess('1.9.8'))
    const index = graph.nodes.findIndex(({ name }) => name === 'prod/vpc')
    const steps = graph.nodes[index].steps.map(({ wave }) => afterWave(graph, wave).nodes[index])
    expect(steps.map(({ release, verdict }) => `${release} ${verdict}`)).toEqual(['0.13.7 needs-work', '1.9.8 done'])
  })

  it('ends with no read of the sample broken or blocking', async () => {
    const graph = graphOf((await scanSample()).assess('1.9.8'))
    const troubled = (then) => edgesOf(then).filter((edge) => /broken|blocking/.test(edge))
    expect(troubled(graph)).not.toEqual([])
    expect(troubled(afterWave(graph, graph.waves))).toEqual([])
  })
})

describe('what if only one stack moves', () => {
  it('names the readers that break, and not those that cope', async () => {
    const assessment = await assessStacks('1.9.8', FLEET, PARTNER)
    expect(outcomes(assessment, 'network')).toEqual(['acme breaks', 'old breaks'])
    expect(outcomes(assessment, 'moved')).toEqual(['stranded stays-broken'])
    expect(outcomes(assessment, 'stranded')).toEqual([])
  })

  it('breaks nobody on the way to a target that writes nothing new', async () => {
    expect(outcomes(await assessStacks('1.5.7', FLEET, PARTNER), 'network')).toEqual([])
  })

  it('names a producer that the moved stack could not read', async () => {
    expect(
      outcomes(await assessStacks('1.5.6', { ...FLEET, stranded: { version: '1.4.6', reads: ['moved'] } }), 'stranded'),
    ).toEqual(['moved unreadable'])
  })

  it('says that a reader of unknown version may break', async () => {
    const assessment = await assessStacks('1.9.8', FLEET, PARTNER.replace('version: 1.5.6, ', ''))
    expect(outcomes(assessment, 'network')).toEqual(['acme may-break', 'old breaks'])
  })

  it('still names a reader whose break is waived', async () => {
    const assessment = await assessStacks(
      '1.9.8',
      FLEET,
      'waivers: [{ rule: reader-breaks, stacks: [network], related: [old], reason: Agreed }]',
    )
    expect(stackNamed(assessment, 'network').verdict).not.toBe('blocked')
    expect(outcomes(assessment, 'network')).toEqual(['old breaks'])
  })

  it('passes on the gaps that could hide a break', async () => {
    const assessment = await assessStacks('1.9.8', FLEET, 'unknown_readers: ["s3://states/network.tfstate"]')
    expect(whatIf(stackNamed(assessment, 'network')).doubts).toEqual([
      expect.stringContaining('unknown parties read this state'),
    ])
  })

  it.each([
    ['network', ['old -> network broken', 'safe -> network ok', 'stranded -> moved broken']],
    ['stranded', ['old -> network blocking', 'safe -> network ok', 'stranded -> moved ok']],
  ])('redraws the reads of %s, and no others', async (name, expected) => {
    const assessment = await assessStacks('1.9.8', FLEET)
    const stack = stackNamed(assessment, name)
    const state = parseViewState(new URLSearchParams({ stack: stack.facts.id, whatif: '1' }))
    const { graph } = viewOf(graphOf(assessment), state, whatIf(stack))
    expect(edgesOf(graph).slice(0, 3)).toEqual(expected)
    expect(graph.nodes.find((node) => node.name === name).release).toBe('1.9.8')
  })
})
