import { factsBehind, refKey, worksOn } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import type { TagOption } from '@/lib/analysis/module-index'
import { isRefusal } from '@/lib/analysis/schema-check'
import { cached } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { ProviderVersion } from '@/lib/terraform/provider/address'
import { admitsProvider } from '@/lib/terraform/provider/constraint'
import type { Release } from '@/lib/terraform/version'

/** For a use of a module that the provider's version does not suit. */
export interface TagAdvice {
  /** The nearest tag whose constraints admit the version. Null if there is none, or if today's do. */
  admitting: TagOption | null
  /** The nearest whose code the provider accepts too and, if one does, that the stack's binary can run. */
  working: TagOption | null
  runsOnBinary: boolean
}

interface Fit {
  admits: boolean
  works: boolean
}

/** Finds the tags that suit a version of a provider. Stacks that would get the same answer share it. */
export class TagFinder {
  private readonly answers = new Map<OutlineTree, Map<string, TagAdvice | null>>()

  constructor(private readonly view: FleetView) {}

  /** Null when the use needs no other tag, or was not read. */
  adviceFor(code: CodeView, use: ModuleUse, provider: ProviderVersion, binary: Release): TagAdvice | null {
    const { tree } = use
    if (!tree) return null
    const overlay = use.kind === 'terragrunt-source' && code.code.outline
    const key = [refKey(use), use.link.tag, overlay, provider.version, binary.tool, binary.version].join('\n')
    return cached(
      cached(this.answers, tree, () => new Map()),
      key,
      () => {
        const fitOf = (revision: OutlineTree): Fit => this.fitOf(code, use, code.effective(use, revision), provider)
        const today = this.fitOf(code, use, tree, provider)
        if (today.works) return null
        const options = this.laterOptions(code, use)
        const runs = (option: TagOption): boolean => worksOn(code.effective(use, option.tree), binary)
        const running = options.find((option) => runs(option) && fitOf(option.tree).works)
        return {
          admitting: (!today.admits && options.find((option) => fitOf(option.tree).admits)) || null,
          working: running ?? options.find((option) => fitOf(option.tree).works) ?? null,
          runsOnBinary: !!running,
        }
      },
    )
  }

  /** Releases before pre-releases. A branch may be ahead of any earlier tag, so from there only the latest is tried. */
  private laterOptions(code: CodeView, use: ModuleUse): TagOption[] {
    const { modules } = this.view
    const { options, start } = modules.optionsFor(use, code.tool)
    const later =
      modules.releaseOf(use) === null ? options.filter(({ isStable }) => isStable).slice(-1) : options.slice(start)
    return later.toSorted((a, b) => Number(b.isStable) - Number(a.isStable))
  }

  private fitOf(code: CodeView, use: ModuleUse, tree: OutlineTree, { source, version }: ProviderVersion): Fit {
    const admits = factsBehind(tree, 'providers').every(
      ({ name, constraints }) => name !== source || constraints.every((text) => admitsProvider(text, version)),
    )
    const works =
      admits &&
      code.modulesBehind(use, tree, use.link).every((module) => {
        const { faults, guideUses } = this.view.providers.check(module, source, version)
        return !faults.some(isRefusal) && !guideUses.some(({ isRefused }) => isRefused)
      })
    return { admits, works }
  }
}
