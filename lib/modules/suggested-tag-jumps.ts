import { worksOn } from '@/lib/analysis/admission'
import type { TagOption } from '@/lib/analysis/module-index'
import { formatNumber } from '@/lib/common/text'
import type { SuggestedMove } from '@/lib/moves/suggest'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import type { Release } from '@/lib/terraform/version'
import type { Subject } from './intermediate-tags'
import { type Jump, jumpOf } from './tag-jump'

const MAX_SUGGESTIONS = 3

/** A tag that findings name for a use that does not work on a release, with what the jump to it does. */
export interface Offer {
  option: TagOption
  jump: Jump
  /** False when its constraints admit the release, but its syntax does not suit it. */
  works: boolean
}

/** The nearest tag that admits the release and, if that one would still fail on it, the first that works. */
export function offersFor({ view, profile, code, use }: Subject, to: Release): Offer[] {
  if (!use.tree || worksOn(use.tree, to)) return []
  const { admitsAlready, nearest } = view.modules.adviceFor(code, use, to)
  const working = view.modules.firstWorking(code, use, use.link.tag, [to])
  const options = [admitsAlready || nearest?.name === working?.name ? null : nearest, working]
  return options
    .filter((option) => option !== null)
    .map((option) => ({
      option,
      jump: jumpOf(view, profile, use, option, to),
      works: worksOn(code.effective(use, option.tree), to),
    }))
}

/** The jump as today's binary would plan it, if that can run the tag and has the ordering bug on it. */
export function strandingToday({ view, profile, code, use }: Subject, { option }: Offer, to: Release): Jump | null {
  const today = profile.versions.assumed
  if (today?.tool !== to.tool || today === to || !holds('misordersMoves', today)) return null
  if (!worksOn(code.effective(use, option.tree), today)) return null
  const jump = jumpOf(view, profile, use, option, today)
  return jump.atRisk.length > 0 ? jump : null
}

/** A clause. A block on one line is not valid HCL, so it gives the two arguments apart. */
export function describeSuggestions(suggestions: SuggestedMove[]): string {
  const blocks = suggestions.map(
    ({ module, from, to }) =>
      `\`from = ${from}\` and \`to = ${to}\` in ${module ? `\`${module}\`` : 'the root module'}`,
  )
  const more = blocks.length > MAX_SUGGESTIONS ? [`${formatNumber(blocks.length - MAX_SUGGESTIONS)} more`] : []
  const what = blocks.length === 1 ? 'a `moved` block' : '`moved` blocks'
  return `add ${what} with ${[...blocks.slice(0, MAX_SUGGESTIONS), ...more].join('; ')}`
}
