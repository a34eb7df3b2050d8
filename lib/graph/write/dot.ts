import { groupBy } from '@/lib/common/collections'
import { inkOn, versionScale } from '../colours'
import { WEIGHTS } from '../strokes'
import type { Graph, GraphEdge, GraphNode } from '../types'
import { describeNode, edgeLabel } from '../words'
import { HEALTH_COLOURS, PRINT, printable } from './print'

/** In a label Graphviz expands backslash sequences and HTML entities, so both are escaped. */
function quoted(...lines: string[]): string {
  return `"${lines.map((line) => printable(line).replace(/[\\"]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`
}

/** Every stack, in a cluster for each repo, for Graphviz. An edge runs from consumer to producer. */
export function graphDot({ nodes, edges, releases, target }: Graph): string {
  const scale = versionScale(releases)
  const nodeLine = ([index, node]: [number, GraphNode]): string => {
    const colour = scale(node.release)
    return `    n${index} [label=${quoted(node.name, describeNode(node))}, fillcolor="${colour}", fontcolor="${inkOn(colour)}"];`
  }
  const clusters = [...groupBy(nodes.entries(), ([, { source }]) => source)].flatMap(([source, members], index) => [
    `  subgraph cluster_${index} {`,
    `    label=${quoted(source)};`,
    ...members.map(nodeLine),
    '  }',
  ])
  const caption = quoted(
    `Readiness for ${target}. An arrow points at the stack that is read.`,
    'Solid: remote state. Dashed: Terragrunt dependency.',
  )
  return [
    'digraph tfleet {',
    `  graph [rankdir=RL, fontname="Helvetica", color="${PRINT.line}", labelloc=t, label=${caption}];`,
    '  node [shape=box, style="filled,rounded", penwidth=0, fontname="Helvetica", fontsize=11];',
    `  edge [color="${HEALTH_COLOURS.ok}", fontname="Helvetica", fontsize=10];`,
    ...clusters,
    ...edges.map(edgeLine),
    '}',
    '',
  ].join('\n')
}

function edgeLine({ consumer, producer, kind, health }: GraphEdge): string {
  const colour = HEALTH_COLOURS[health]
  const attributes = [
    kind === 'dependency' && 'style=dashed',
    kind === 'probable' && 'style=dotted',
    health !== 'ok' &&
      `color="${colour}", fontcolor="${colour}", penwidth=${WEIGHTS[health]}, label=${quoted(edgeLabel(kind, health))}`,
  ].filter(Boolean)
  return `  n${consumer} -> n${producer}${attributes.length > 0 ? ` [${attributes.join(', ')}]` : ''};`
}
