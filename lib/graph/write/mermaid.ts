import { groupBy, required } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { inkOn, versionScale } from '../colours'
import { layering } from '../layout/layers'
import { type Box, releaseShares, type Scene, worstHealth } from '../scene'
import { WEIGHTS } from '../strokes'
import { EDGE_HEALTHS, type Graph } from '../types'
import { describeGroup, describeNode, edgeLabel } from '../words'
import { overviewOf } from './overview'
import { HEALTH_COLOURS, printable } from './print'

/** By default Mermaid refuses a diagram past its `maxEdges` or `maxTextSize`, and git hosts keep the defaults. */
const MOST_EDGES = 500
const MOST_CHARACTERS = 50_000
/** Mermaid gives each step of the longest chain of arrows a column of some 250 px, and never folds one. */
const MOST_COLUMNS = 8
const MOST_GROUP_EDGES = 120
const BOX_LIMITS = [150, 70, 30, 1]

/** Labels are read as HTML and Markdown, so all but plain characters become numeric entities. */
function quoted(...lines: string[]): string {
  const encode = (line: string): string =>
    printable(line).replace(/[^\p{L}\p{N} ,./-]/gu, (character) => `#${character.codePointAt(0)};`)
  return `"${lines.map(encode).join('<br>')}"`
}

/** A flowchart, with folders closed as far as it takes for Mermaid to draw it. An edge runs from consumer to producer. */
export function graphMermaid(graph: Graph): string {
  let text = ''
  for (const limit of BOX_LIMITS) {
    const scene = overviewOf(graph, limit, isNarrow)
    if (scene.links.length > MOST_EDGES && limit !== BOX_LIMITS.at(-1)) continue
    text = flowchart(graph, scene)
    if (text.length <= MOST_CHARACTERS) break
  }
  return text
}

function isNarrow({ boxes, links }: Scene): boolean {
  const pairs = links
    .filter(({ producer, consumer }) => producer !== consumer)
    .map(({ producer, consumer }) => [producer, consumer] as const)
  return links.length <= MOST_GROUP_EDGES && layering([...boxes.keys()], pairs).layers.length <= MOST_COLUMNS
}

function flowchart(graph: Graph, { boxes, links }: Scene): string {
  const children = groupBy(boxes.entries(), ([, { parent }]) => parent)
  const boxLines = (frame: number | null): string[] =>
    (children.get(frame) ?? []).flatMap(([index, box]) => {
      if (box.kind === 'frame')
        return [`subgraph n${index}[${quoted(box.label)}]`, ...boxLines(index).map((line) => `  ${line}`), 'end']
      if (box.kind === 'group') return `n${index}[[${quoted(box.label, ...describeGroup(graph, box))}]]`
      return `n${index}(${quoted(box.label, describeNode(required(graph.nodes[required(box.nodes[0])])))})`
    })

  const drawn = links
    .map((link) => ({ ...link, health: worstHealth(graph, link.edges) }))
    .sort((a, b) => EDGE_HEALTHS.indexOf(b.health) - EDGE_HEALTHS.indexOf(a.health))
    .slice(0, MOST_EDGES)
  const linkLines = drawn.map(({ consumer, producer, kind, health }) => {
    const label = health === 'ok' ? '' : `|${edgeLabel(kind, health)}|`
    return `n${consumer} ${kind === 'dependency' ? '-.->' : '-->'}${label} n${producer}`
  })
  const linkStyles = [...groupBy(drawn.keys(), (index) => required(drawn[index]).health)]
    .filter(([health]) => health !== 'ok')
    .map(
      ([health, indexes]) =>
        `linkStyle ${indexes.join(',')} stroke:${HEALTH_COLOURS[health]},stroke-width:${WEIGHTS[health]}px`,
    )
  const leftOut = links.length - drawn.length

  const lines = [
    '%% An arrow points at the stack that is read. Solid: remote state. Dotted: Terragrunt dependency.',
    ...(leftOut > 0 ? [`omitted[${quoted(`${plural(leftOut, 'more arrow')} left out`)}]`] : []),
    ...boxLines(null),
    ...linkLines,
    ...linkStyles,
    ...colourLines(graph, boxes),
  ]
  return `flowchart RL\n${lines.map((line) => `  ${line}\n`).join('')}`
}

/** A group has a colour only if all of its stacks are on one version. */
function colourLines(graph: Graph, boxes: readonly Box[]): string[] {
  const scale = versionScale(graph.releases)
  const coloured = boxes.flatMap(({ kind, nodes }, index) => {
    const [share, another] = releaseShares(graph, nodes)
    return kind === 'frame' || !share || another ? [] : [{ id: `n${index}`, colour: scale(share.release) }]
  })
  return [...groupBy(coloured, ({ colour }) => colour)].flatMap(([colour, members], index) => [
    `classDef version${index} fill:${colour},stroke:${colour},color:${inkOn(colour)}`,
    `class ${members.map(({ id }) => id).join(',')} version${index}`,
  ])
}
