import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { evidenceIn } from '@/lib/fleet/packages'
import { isKnownSeries, newestKnown } from '@/lib/terraform/compatibility/releases'
import type { OutlineProvider } from '@/lib/terraform/module/outline'
import { providerType } from '@/lib/terraform/provider/address'
import { mayLackSource } from '@/lib/terraform/provider/hashicorp-namespace'
import { formatRelease, isAtLeast, type Release, toolName } from '@/lib/terraform/version'
import { type FindingDraft, MAX_EVIDENCE } from '../../rule'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'
import { confirmWith, isCheckedByValidate, mayChangeTool, unknownNameFindings } from './unknown-names'

function pastTables({ tool }: Release): string {
  return `is in a series past tfleet’s compatibility tables, which end at ${toolName(tool)} ${newestKnown(tool).version}`
}

function seriesPastTables({ facts, to }: BinaryUpgrade): FindingDraft[] {
  const { effective } = facts.versions
  if (!isKnownSeries(to)) {
    const message = `${formatRelease(to)} ${pastTables(to)}. It may have dropped something that the code uses.`
    return [{ severity: 'gap', message, remedy: `Read its upgrade guide. ${confirmWith(to)}` }]
  }
  if (!effective || isKnownSeries(effective) || !mayChangeTool(facts, to)) return []
  const message = `It runs ${formatRelease(effective)}, which ${pastTables(effective)}. The code may rely on something that ${formatRelease(to)} lacks.`
  return [{ severity: 'gap', message, remedy: confirmWith(to) }]
}

function conversion({ facts, to }: BinaryUpgrade): FindingDraft[] {
  const { effective } = facts.versions
  // For a later target, `required-stop` blocks.
  if (!effective || isAtLeast(effective.version, '0.12.0') || !to.version.startsWith('0.12.')) return []
  return [
    {
      severity: 'gap',
      message: `It is on ${effective.version}, and 0.12 changed the language in more ways than tfleet can check.`,
      remedy: `Run \`terraform 0.12upgrade\`, and read its changes. ${confirmWith(to)}`,
    },
  ]
}

/** Up to 0.12, a provider is found by its name alone. From 0.13, each module that uses it must give its source. */
function providersWithoutSource({ facts, code, to }: BinaryUpgrade): FindingDraft[] {
  const { effective } = facts.versions
  if (!code || !effective || isAtLeast(effective.version, '0.13.0') || !isAtLeast(to.version, '0.13.0')) return []
  const localNameOf = ({ name, localName }: OutlineProvider): string => localName ?? providerType(name)
  const uses = code.modules().flatMap((module) => {
    const sourced = (module.sibling?.outline.providers ?? [])
      .filter(({ name }) => !mayLackSource(name))
      .map(localNameOf)
    return module.tree.outline.providers
      .filter((provider) => mayLackSource(provider.name) && !sourced.includes(localNameOf(provider)))
      .map((provider) => ({ name: `\`${localNameOf(provider)}\``, evidence: evidenceIn(module, provider) }))
  })
  if (uses.length === 0) return []
  return [
    {
      severity: 'gap',
      message: `The code gives no \`source\` for the provider ${listOf(unique(uses.map(({ name }) => name)), 3)}. ${formatRelease(to)} looks for such a provider under \`hashicorp/\`, where it is not known to be.`,
      remedy:
        'Give its `source` in `required_providers` of every module that uses it. `terraform 0.13upgrade` writes those.',
      evidence: uses.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
    },
  ]
}

/** Every finding here is a gap that a pass of the target's own `init` and `validate` closes. */
export const unconfirmedLanguage: BinaryRule = {
  id: 'unconfirmed-language',
  title: 'Only the real binary can tell whether it accepts the code',
  findsGaps: true,
  check: (upgrade) =>
    upgrade.hasReachedTarget
      ? []
      : [
          ...seriesPastTables(upgrade),
          ...conversion(upgrade),
          ...providersWithoutSource(upgrade),
          ...unknownNameFindings(upgrade, isCheckedByValidate),
        ].map((finding) => ({ ...finding, isClosedByValidation: true })),
}
