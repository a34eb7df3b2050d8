import { describe, expect, it } from 'vitest'
import { versionScale } from '@/lib/graph/colours'
import { graphDot } from '@/lib/graph/write/dot'
import { graphMermaid } from '@/lib/graph/write/mermaid'
import { graphSvg } from '@/lib/graph/write/svg'
import { graphWith, numbered, teamsGraph } from './graphs'

const SMALL = graphWith(
  [
    { name: 'app', release: '1.5.6' },
    { name: 'vpc', release: '1.9.8', verdict: 'blocked' },
    { name: 'dns', release: null, verdict: 'unverified' },
  ],
  [
    ['app', 'vpc', { health: 'broken' }],
    ['dns', 'vpc', { kind: 'dependency' }],
  ],
)
const ODD_NAME = '<b>"a" & \\N `c` #1;\n]\u0000'
const ODD = graphWith([{ name: ODD_NAME, source: ODD_NAME }])
const texts = (svg) => [...svg.matchAll(/<text[^>]*>([^<]*)</g)].map(([, text]) => text)

describe('SVG', () => {
  it('draws each stack with its version, and explains only what it draws', () => {
    const svg = graphSvg(SMALL)
    expect(texts(svg)).toEqual(
      expect.arrayContaining(['app', '1.5.6', '1.5.6 (1)', 'unknown (1)', 'blocked', 'dependency', 'broken today']),
    )
    expect(texts(svg)).not.toContain('blocks an upgrade')
    expect(svg).toContain('<title>vpc: 1.9.8, blocked</title>')
    expect(svg).toContain(`fill="${versionScale(SMALL.releases)('1.5.6')}"`)
  })

  it.each([17, 167])('fits %i teams of 30 stacks on a sheet, by closing folders', (teams) => {
    const svg = graphSvg(teamsGraph(teams))
    const [width, height] = /viewBox="0 0 (\S+) (\S+)"/.exec(svg).slice(1).map(Number)
    expect(width).toBeLessThan(1400)
    expect(height).toBeLessThan(1800)
    const counted = [...svg.matchAll(/<title>.*?: ([\d,]+) stacks/g)].map(([, count]) => Number(count.replace(',', '')))
    const single = svg.match(/<title>hub:/g)?.length ?? 0
    expect(counted.reduce((sum, count) => sum + count, single)).toBe(teams * 30 + 1)
  })

  it('keeps a name as text that XML allows', () => {
    expect(texts(graphSvg(ODD))).toContain('&lt;b&gt;&quot;a&quot; &amp; \\N `c` #1;\ufffd]\ufffd')
    expect(graphSvg(ODD)).not.toContain('<b>')
  })
})

describe('DOT', () => {
  it('points from consumer to producer, and marks kind and health', () => {
    const lines = graphDot(SMALL).split('\n')
    expect(lines).toContainEqual(expect.stringMatching(/^ +n0 \[label="app\\n1\.5\.6, ready"/))
    expect(lines).toContainEqual(expect.stringMatching(/^ +n0 -> n1 \[.*label="broken today"\];$/))
    expect(lines).toContain('  n2 -> n1 [style=dashed];')
  })

  it('leaves no stack or edge out of a large fleet', () => {
    const dot = graphDot(teamsGraph(40))
    expect(dot.match(/^ +n\d+ \[/gm)).toHaveLength(1201)
    expect(dot.match(/ -> /g)).toHaveLength(1200)
  })

  it('keeps a name as text', () => {
    expect(graphDot(ODD)).toContain('label="<b>\\"a\\" &amp; \\\\N `c` #1;\ufffd]\ufffd";')
  })
})

describe('Mermaid', () => {
  it('points from consumer to producer, and marks kind and health', () => {
    const lines = graphMermaid(SMALL)
      .split('\n')
      .map((line) => line.trim())
    expect(lines).toEqual(
      expect.arrayContaining(['flowchart RL', 'n0("app<br>1.5.6, ready")', 'n0 -->|broken today| n1', 'n2 -.-> n1']),
    )
    expect(lines).toContainEqual(expect.stringMatching(/^linkStyle 0 /))
  })

  const dense = numbered(40, (index) => `stack-${index}`)
  it.each([
    ['a large fleet', teamsGraph(167)],
    [
      'a dense one',
      graphWith(
        dense,
        dense.flatMap((a) => dense.map((b) => [a, b])),
      ),
    ],
  ])('stays within what Mermaid will draw for %s', (_, graph) => {
    const text = graphMermaid(graph)
    expect(text.length).toBeLessThanOrEqual(50_000)
    expect(text.match(/ --> /g)?.length ?? 0).toBeLessThanOrEqual(500)
    expect(text).toMatch(/\d+ stacks|more arrows left out/)
  })

  it('keeps a name as text', () => {
    expect(graphMermaid(ODD)).toContain('n0("#60;b#62;#34;a#34; #38; #92;N #96;c#96; #35;1#59;#65533;#93;#65533;<br>')
  })
})

it.each([graphSvg, graphDot, graphMermaid])('writes an empty graph', (write) => {
  expect(write(graphWith([]))).not.toMatch(/NaN|Infinity|undefined/)
})
