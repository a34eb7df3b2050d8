import { cached } from '@/lib/common/collections'
import type { Tool } from '../version'
import type { Position } from './files'
import { type Outline, outlineFor, type OutlineLink, type Outlines } from './outline'

/** An outline with its calls followed. A child is null where the module could not be read. */
export interface OutlineTree {
  outline: Outline
  children: ReadonlyMap<string, OutlineTree | null>
}

const trees = { terraform: new WeakMap<Outline, OutlineTree>(), opentofu: new WeakMap<Outline, OutlineTree>() }
const filtered = new WeakMap<OutlineTree, Map<string, OutlineTree>>()
const merged = new WeakMap<OutlineTree, WeakMap<OutlineTree, OutlineTree>>()

/** Equal outlines give the same object, so whatever is derived from a tree can be cached on it. */
export function outlineTree(tool: Tool, outlines: Outlines, id: string | null): OutlineTree | null {
  const outline = outlineFor(tool, outlines, id)
  if (!outline) return null
  return cached(trees[tool], outline, () => {
    const children = new Map(outline.calls.map(({ name, link }) => [name, outlineTree(tool, outlines, link.outline)]))
    // Without `.tofu` files both tools load the same tree, and so share all that is derived from it.
    const twin = trees[tool === 'terraform' ? 'opentofu' : 'terraform'].get(outline)
    const isAlike = twin && [...children].every(([name, child]) => twin.children.get(name) === child)
    return isAlike ? twin : { outline, children }
  })
}

/** The tree with another module at the end of a path of call names. */
export function withChild(
  tree: OutlineTree,
  [name, ...rest]: readonly string[],
  replacement: OutlineTree,
): OutlineTree {
  if (name === undefined) return replacement
  const child = tree.children.get(name)
  const replaced = rest.length === 0 ? replacement : child && withChild(child, rest, replacement)
  return { outline: tree.outline, children: new Map(tree.children).set(name, replaced ?? null) }
}

/** The tree with the call at the end of a path of call names leading elsewhere. Without that call, it stays as it is. */
export function withLink(
  tree: OutlineTree,
  [name, ...rest]: readonly string[],
  link: OutlineLink,
  called: OutlineTree,
): OutlineTree {
  if (name === undefined || !tree.children.has(name)) return tree
  const child = tree.children.get(name)
  if (rest.length > 0) return child ? withChild(tree, [name], withLink(child, rest, link, called)) : tree
  const calls = tree.outline.calls.map((call) => (call.name === name ? { ...call, link } : call))
  return { outline: { ...tree.outline, calls }, children: new Map(tree.children).set(name, called) }
}

/** What remains of a Terragrunt source once the unit's own files are copied over it. */
export function beneath(own: Outline, source: OutlineTree): OutlineTree {
  const { outline } = source
  const replaced = own.files.filter((file) => outline.files.includes(file))
  const overridden = own.providers.flatMap(({ name, isOverride }) => (isOverride ? [name] : []))
  if (replaced.length + overridden.length === 0 && !own.overridesConstraints) return source
  return cached(
    cached(filtered, source, () => new Map()),
    `${replaced.join('/')} ${own.overridesConstraints} ${overridden.join()}`,
    () => {
      const keep = <Item extends Position>(items: Item[]): Item[] =>
        items.filter(({ file }) => !replaced.includes(file))
      const remaining: Outline = {
        ...outline,
        constraints: own.overridesConstraints ? [] : keep(outline.constraints),
        providers: keep(outline.providers).filter(({ name }) => !overridden.includes(name)),
        schemaUses: outline.schemaUses && keep(outline.schemaUses),
        outputs: outline.outputs.filter((_, index) => !replaced.includes(outline.outputFiles?.[index] ?? '')),
        outputFiles: outline.outputFiles?.filter((file) => !replaced.includes(file)),
        resources: keep(outline.resources),
        calls: keep(outline.calls),
        moved: keep(outline.moved),
        removed: keep(outline.removed),
        features: keep(outline.features),
        triggers: keep(outline.triggers),
        errors: keep(outline.errors),
      }
      return { outline: remaining, children: source.children }
    },
  )
}

/** A unit's own files and its source as the one root module that Terraform sees. */
export function asOneModule(own: OutlineTree, source: OutlineTree): OutlineTree {
  return cached(
    cached(merged, own, () => new WeakMap()),
    source,
    () => {
      const [a, b] = [own.outline, source.outline]
      const outline: Outline = {
        ...b,
        resources: [...b.resources, ...a.resources],
        calls: [...b.calls, ...a.calls],
        moved: [...b.moved, ...a.moved],
        removed: [...b.removed, ...a.removed],
        features: [...b.features, ...a.features],
        errors: [...b.errors, ...a.errors],
      }
      return { outline, children: new Map([...source.children, ...own.children]) }
    },
  )
}
