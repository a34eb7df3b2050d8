import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { Outline, OutlineLink, Outlines } from '@/lib/terraform/module/outline'
import { cataloguedOutlinesOf, rootOutlinesOf, walkLinks } from './catalogue'
import type { ModuleRepo, StackCode } from './model'
import type { CodeReading } from './readings'

/**
 * For code that had to be read again while a module repo that it calls could not be. Each such call is pointed to the
 * outline that it had in the earlier reading, so that the blockers in that module stay known.
 * @param unreadable the ids of those module repos
 */
export function withLastKnownModules(
  reading: CodeReading,
  earlier: CodeReading,
  unreadable: ReadonlySet<string>,
): CodeReading {
  const known = new LastKnownModules(earlier, unreadable, reading.outlines)
  // What was not read again stays the very same object, by which the store knows not to write it.
  const kept = new Set([...earlier.folders, ...earlier.moduleRepos])
  const folders = reading.folders.map((folder) => {
    if (kept.has(folder)) return folder
    const stacks = folder.reading.stacks.map((stack) => known.restoreStack(stack))
    return { ...folder, reading: { ...folder.reading, stacks } }
  })
  const moduleRepos = reading.moduleRepos.map((one) =>
    kept.has(one) ? one : { ...one, repo: known.restoreRepo(one.repo) },
  )
  return { ...reading, folders, moduleRepos, outlines: known.outlines }
}

class LastKnownModules {
  /** Those that were given, and those that were made here. */
  readonly outlines: Map<string, Outline>
  private readonly links = new Map<string, OutlineLink>()
  private readonly earlierStacks: Map<string, StackCode>
  private readonly restoredIds = new Map<string, string>()

  constructor(earlier: CodeReading, unreadable: ReadonlySet<string>, outlines: Outlines) {
    this.outlines = new Map(outlines)
    const stacks = earlier.folders.flatMap(({ reading }) => reading.stacks)
    this.earlierStacks = new Map(stacks.map((stack) => [placeOf(stack), stack]))
    const note = (link: OutlineLink): void => {
      if (link.outline && link.repo && unreadable.has(link.repo)) this.links.set(addressOf(link), link)
    }
    for (const { source } of stacks) if (source) note(source.link)
    const catalogued = cataloguedOutlinesOf(earlier.moduleRepos.map(({ repo }) => repo))
    walkLinks([...rootOutlinesOf(stacks), ...catalogued], earlier.outlines, note)
  }

  /** An outline cannot be evaluated with today's inputs. So the stack keeps the reads that it had, and gets a problem. */
  restoreStack(stack: StackCode): StackCode {
    const outline = this.restoreOutline(stack.outline)
    const source = stack.source && { ...stack.source, link: this.restoreLink(stack.source.link) }
    if (outline === stack.outline && source?.link === stack.source?.link) return stack

    const blocks = new Set(stack.reads.map(({ block }) => block))
    const lostReads = this.earlierStacks.get(placeOf(stack))?.reads.filter(({ block }) => !blocks.has(block)) ?? []
    const { file, line } = source ?? stack.backend
    const message =
      'A module that this stack calls cannot be fetched. The last reading of that module is used, but its instances and reads cannot be worked out again.'
    return {
      ...stack,
      outline,
      source,
      reads: [...stack.reads, ...lostReads],
      problems: [...stack.problems, { file, line, message }],
    }
  }

  restoreRepo(repo: ModuleRepo): ModuleRepo {
    const tags = repo.tags.map((tag) => ({
      ...tag,
      outlines: Object.fromEntries(
        Object.entries(tag.outlines).map(([subdir, id]) => [subdir, this.restoreOutline(id)]),
      ),
    }))
    return { ...repo, tags }
  }

  private restoreLink(link: OutlineLink): OutlineLink {
    if (!link.outline) {
      const earlier = this.links.get(addressOf(link))
      return earlier ? { ...earlier, url: link.url } : link
    }
    const outline = this.restoreOutline(link.outline)
    return outline === link.outline ? link : { ...link, outline }
  }

  private restoreOutline(id: string): string {
    return cached(this.restoredIds, id, () => {
      const outline = this.outlines.get(id)
      if (!outline) return id
      const calls = outline.calls.map((call) => ({ ...call, link: this.restoreLink(call.link) }))
      const forTofu = outline.forTofu && this.restoreOutline(outline.forTofu)
      if (forTofu === outline.forTofu && calls.every(({ link }, index) => link === outline.calls[index]?.link))
        return id
      const restoredId = digest(JSON.stringify([id, calls, forTofu]))
      this.outlines.set(restoredId, { ...outline, calls, forTofu })
      return restoredId
    })
  }
}

function addressOf({ repo, ref, subdir }: OutlineLink): string {
  return JSON.stringify([repo, ref, subdir])
}

function placeOf({ path, variant }: StackCode): string {
  return JSON.stringify([path, variant])
}
