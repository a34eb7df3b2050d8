import { describe, expect, it } from 'vitest'
import { MOST_CHILDREN } from '@/lib/graph/groups'
import { cycleThrough, neighboursOf } from '@/lib/graph/neighbours'
import { releaseShares, troublesOf, worstHealth } from '@/lib/graph/scene'
import { shorten, textWidth } from '@/lib/graph/sizes'
import { findNodes, viewOf } from '@/lib/graph/view'
import { parseViewState, serverParams } from '@/lib/graph/view-state'
import { edgesOf, graphWith, numbered, teamsGraph } from './graphs'

const view = (graph, query = '', whatIf = null) => viewOf(graph, parseViewState(new URLSearchParams(query)), whatIf)
const boxes = (graph, query) => view(graph, query).scene.boxes.map(({ kind, label }) => `${kind} ${label}`)
const names = (graph, query, whatIf) => view(graph, query, whatIf).graph.nodes.map(({ name }) => name)
const count = ({ scene }, kind) => scene.boxes.filter((box) => box.kind === kind).length

describe('groups', () => {
  const fleet = graphWith(
    [
      'dev/eu/app',
      {
        name: 'dev/eu/vpc',
        release: '0.13.7',
        verdict: 'blocked',
        steps: [
          { wave: 1, to: '0.14.11' },
          { wave: 10, to: '1.9.8' },
        ],
      },
      { name: 'prod/app', steps: [{ wave: 2, to: '1.9.8' }] },
      { name: 'prod/vpc', release: '1.9.8', verdict: 'done' },
      { name: 'lone/dns', release: null },
      { name: 'old', source: 's3://states' },
    ],
    [
      ['dev/eu/app', 'dev/eu/vpc', { health: 'broken' }],
      ['prod/app', 'dev/eu/vpc', { health: 'blocking' }],
      ['prod/vpc', 'dev/eu/app'],
      ['prod/vpc', 'dev/eu/vpc', { kind: 'dependency' }],
    ],
  )

  it('shows a small fleet ungrouped', () => {
    expect(boxes(fleet)).toEqual(fleet.nodes.map(({ name }) => `stack ${name}`))
  })

  it('nests folders, joins those with one child, and does not repeat them in names', () => {
    expect(boxes(fleet, 'group=folder')).toEqual([
      ...[
        'frame live',
        'frame dev/eu',
        'stack app',
        'stack vpc',
        'frame prod',
        'stack app',
        'stack vpc',
        'stack lone/dns',
      ],
      ...['frame s3://states', 'stack old'],
    ])
  })

  it('groups by repo', () => {
    expect(boxes(fleet, 'group=repo&depth=0')).toEqual(['group live', 'group s3://states'])
  })

  it('groups by the last wave that moves a stack, in order of number', () => {
    expect(boxes(fleet, 'group=wave&depth=0')).toEqual([
      'group Done',
      'group Last step in wave 2',
      'group Last step in wave 10',
      'group Not in the plan',
    ])
  })

  it('draws between waves only the reads that order them', () => {
    expect(edgesOf(view(fleet, 'group=wave').graph)).toEqual([
      'dev/eu/app -> dev/eu/vpc broken',
      'prod/app -> dev/eu/vpc blocking',
    ])
  })

  it('opens and closes single groups against the depth', () => {
    expect(boxes(fleet, 'group=folder&depth=1&open=live/prod&closed=s3://states')).toEqual([
      ...['frame live', 'group dev/eu', 'frame prod', 'stack app', 'stack vpc', 'stack lone/dns', 'group s3://states'],
    ])
  })

  it('hides no trouble in a closed group, and merges its links by kind', () => {
    const { graph, scene } = view(fleet, 'group=folder&depth=1')
    const dev = scene.boxes.find(({ key }) => key === 'live/dev/eu')
    expect(troublesOf(graph, dev)).toEqual({ blocked: 1, broken: 1 })
    expect(releaseShares(graph, dev.nodes)).toEqual([
      { release: '0.13.7', count: 1 },
      { release: '1.5.7', count: 1 },
    ])
    expect(scene.links.map(({ kind, edges }) => [kind, edges.length, worstHealth(graph, edges)])).toEqual([
      ['remote-state', 2, 'blocking'],
      ['dependency', 1, 'ok'],
    ])
  })

  it.each([
    ['folders of 510 stacks', teamsGraph(17)],
    ['folders of 5,010 stacks', teamsGraph(167)],
    ['5,000 stacks in one folder', graphWith(numbered(5000, (index) => `all/stack-${index}`))],
    ['2,000 repos', graphWith(numbered(2000, String).map((name) => ({ name, source: `repo-${name}` })))],
  ])('opens %s on a screenful that stands for every stack', (_, large) => {
    const opened = view(large)
    const shown = opened.scene.boxes.filter(({ kind }) => kind !== 'frame')
    expect(shown.length).toBeGreaterThanOrEqual(3)
    expect(shown.length).toBeLessThanOrEqual(MOST_CHILDREN)
    expect(shown.flatMap(({ nodes }) => nodes).sort((a, b) => a - b)).toEqual([...large.nodes.keys()])
    expect(count(view(large, 'depth=99'), 'stack')).toBe(large.nodes.length)
  })

  it('opens just the groups around the selected stack', () => {
    const opened = view(teamsGraph(20), 'depth=1&stack=team-7/env-1/stack-3')
    expect(opened.scene.boxes.filter(({ kind }) => kind === 'frame').map(({ key }) => key)).toEqual([
      'live',
      'live/team-7',
      'live/team-7/env-1',
    ])
    expect(count(opened, 'stack')).toBe(11)
  })

  it('copes with state keys that have empty segments', () => {
    const odd = graphWith(['a//b/one', 'a//b/two', '/c/three', '/c/four'])
    expect(count(view(odd, 'group=folder'), 'stack')).toBe(4)
  })
})

describe('focus and filters', () => {
  const fleet = graphWith(
    [
      'vpc',
      { name: 'db', release: '1.5.6' },
      'app',
      { name: 'cdn', verdict: 'blocked' },
      { name: 'sibling', release: null },
    ],
    [
      ['db', 'vpc'],
      ['app', 'db'],
      ['cdn', 'app'],
      ['sibling', 'vpc', { health: 'broken' }],
    ],
  )

  it.each([
    ['focus=app&reach=upstream', ['vpc', 'db', 'app']],
    ['focus=db&reach=downstream', ['db', 'app', 'cdn']],
    ['focus=db', ['vpc', 'db', 'app', 'cdn']],
    ['focus=db&steps=1', ['vpc', 'db', 'app']],
    ['focus=gone', ['vpc', 'db', 'app', 'cdn', 'sibling']],
    ['version=1.5.6&version=unknown', ['db', 'sibling']],
    ['version=1.5.7&verdict=blocked', ['cdn']],
    ['verdict=blocked&stack=vpc', ['vpc', 'cdn']],
  ])('%s shows %j', (query, expected) => {
    expect(names(fleet, query)).toEqual(expected)
  })

  it('lets no filter hide a stack that a what-if breaks', () => {
    const whatIf = { to: '1.9.8', impacts: [{ id: 'db', outcome: 'breaks', message: null }], doubts: [] }
    expect(names(fleet, 'verdict=blocked&stack=vpc&whatif=1', whatIf)).toEqual(['vpc', 'db', 'cdn'])
  })

  it('lists the worst reader first', () => {
    expect(neighboursOf(fleet, 0).readers.map(({ node }) => node.name)).toEqual(['sibling', 'db'])
  })

  it('follows a cycle once, and names its members', () => {
    const ring = graphWith(
      ['a', 'b', 'c', 'tail'],
      [
        ['a', 'b'],
        ['b', 'c'],
        ['c', 'a'],
        ['tail', 'a'],
        ['tail', 'tail'],
      ],
    )
    expect(names(ring, 'focus=a&reach=upstream')).toEqual(['a', 'b', 'c'])
    expect(cycleThrough(ring, 0)).toEqual([1, 2])
    expect(cycleThrough(ring, 3)).toEqual([])
  })
})

describe('the URL', () => {
  it('counts a value that makes no sense as absent', () => {
    const garbled = new URLSearchParams('group=x&reach=x&depth=-1&wave=1.5&steps=0&whatif=1&stack=&focus=')
    expect(parseViewState(garbled)).toEqual(parseViewState(new URLSearchParams()))
  })

  it('leaves to the server what the legend cannot filter by', () => {
    const forServer = (query) => decodeURIComponent(serverParams(new URLSearchParams(query)).toString())
    expect(forServer('target=1.9&repo=core&version=1.5.7&verdict=ready&stack=a&wave=2')).toBe('target=1.9&repo=core')
    expect(forServer('version=<1.5.7&version=1.9.8&verdict=odd')).toBe('version=<1.5.7&version=1.9.8&verdict=odd')
  })
})

it('finds stacks by every word, with the closest name first', () => {
  const fleet = graphWith(['prod/vpc-peering', 'prod/VPC', 'dev/vpc', { name: 'vpc', source: 'prod-repo' }])
  expect(findNodes(fleet, ' vpc  Prod')).toEqual([1, 0, 3])
  expect(findNodes(fleet, ' ')).toEqual([])
})

it('shortens a long name in the middle, and never inside a character', () => {
  expect(shorten('prod/vpc')).toBe('prod/vpc')
  expect(shorten(`payments/${'very-long/'.repeat(30)}eu-west-1/vpc`)).toMatch(/^payments\/.*….*eu-west-1\/vpc$/)
  expect(shorten('🌍'.repeat(80))).toMatch(/^🌍+…🌍+$/u)
  expect(textWidth(shorten('W'.repeat(500)))).toBeLessThanOrEqual(260)
})
