import { Text, type Variables } from '../text'
import type { Yaml } from '../yaml'

/** GitHub refuses more, and the other systems stop near it. */
const MAX_JOBS = 256

/** A scalar under its name, and the fields of a mapping under `name.field`. */
export function flatten(name: string, node: Yaml, read: (node: Yaml) => Text): [string, Text][] {
  if (node.entries.size === 0) return [[name, read(node)]]
  return [...node.entries].flatMap(([key, child]) => flatten(name ? `${name}.${key}` : key, child, read))
}

/** Every combination of the values. An axis that would take them past the limit is unknown. */
export function combinations(axes: Iterable<[string, Yaml]>, read = (node: Yaml): Text => node.text): Variables[] {
  let all: Variables[] = [new Map<string, Text>()]
  for (const [name, axis] of axes) {
    const fits = axis.list.length > 0 && all.length * axis.list.length <= MAX_JOBS
    const choices = fits ? axis.list.map((node) => flatten(name, node, read)) : [[[name, Text.UNKNOWN] as const]]
    all = all.flatMap((before) => choices.map((choice) => new Map([...before, ...choice])))
  }
  return all
}
