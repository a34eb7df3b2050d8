import type { FleetView } from '@/lib/analysis/fleet-view'
import { providerUsesOf } from '@/lib/analysis/provider-use'
import { cached } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { majorOf, type ProviderVersion, splitProviderVersion } from '@/lib/terraform/provider/address'
import { guideUrl } from '@/lib/terraform/provider/guides'
import { compareVersions, exactVersion, formatVersion, parseVersion } from '@/lib/terraform/version'
import { judge } from '../judge'
import { giveSchema } from '../provider-findings'
import type { Target, UpgradeKind } from '../target'
import { PROVIDER_PREFIX, providersInUse } from './inventory'
import { planProviderUpgrade } from './plan'
import { procedureOf } from './procedure'
import { OWN_RULES, PROVIDER_RULES } from './rules'
import { providerStepChecker } from './step-checker'
import { TagFinder } from './tag-finder'
import { providerUpgradeOf, type UpgradeOf } from './upgrade'

const LATEST = 'latest'

export const providerUpgrades: UpgradeKind = {
  parse(text) {
    const isShort = text.includes('@') && !/^[a-z]+:(?!\d)/.test(text)
    return text.startsWith(PROVIDER_PREFIX) || isShort ? providerTarget(parseGoal(text)) : null
  },
  rules: OWN_RULES,
  inventory: providersInUse,
}

function parseGoal(text: string): ProviderVersion {
  const { source, version = '' } = splitProviderVersion(text.trim().replace(PROVIDER_PREFIX, '')) ?? {}
  const written = version.replace(/^v(?=\d)/, '')
  const isSeries = written === LATEST || /^(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8}))?$/.test(written)
  const known = isSeries ? written : exactVersion(written)
  if (source && known) return { source, version: known }
  throw new UserError(
    `"${redactUrls(text)}" is not a provider target. Write provider:NAMESPACE/NAME@VERSION, as in provider:hashicorp/aws@6, where the version is 6.46.0, 6.46, 6 or latest.`,
  )
}

/** `6` and `6.46` stand for the newest such version that is known, as `latest` does. */
function resolveGoal({ providers }: FleetView, { source, version }: ProviderVersion): ProviderVersion {
  if (exactVersion(version)) return { source, version }
  const newest = providers.versionsOf(source).findLast((each) => version === LATEST || each.startsWith(`${version}.`))
  const series = parseVersion(version)
  if (newest) return { source, version: newest }
  if (series) return { source, version: formatVersion(series) }
  throw new UserError(
    `The newest version of ${source} is not known: no registry has listed it, and no lock file or schema names it. Give a version in place of "latest".`,
  )
}

export function providerTarget(goal: ProviderVersion): Target {
  const { source, version } = goal
  const finders = new WeakMap<FleetView, UpgradeOf>()
  const upgradesIn = (view: FleetView): UpgradeOf =>
    cached(finders, view, () => {
      const [resolved, tags] = [resolveGoal(view, goal), new TagFinder(view)]
      return (facts) => providerUpgradeOf(view, facts, resolved, tags)
    })
  return {
    text: `${PROVIDER_PREFIX}${source}@${version}`,
    label: `${source} ${version}`,
    version,
    binary: null,
    usesProviderReleases: true,
    ...(!exactVersion(version) && { resolve: (view) => providerTarget(resolveGoal(view, goal)) }),
    assess(view, facts) {
      const upgrade = upgradesIn(view)(facts)
      return upgrade && judge(upgrade, PROVIDER_RULES)
    },
    notices: (view) => noticesOf(view, resolveGoal(view, goal)),
    plan: (assessment) => planProviderUpgrade(assessment, upgradesIn(assessment.view)),
    stepChecker: (view) => providerStepChecker(view, upgradesIn(view)),
    procedure: procedureOf,
    compareVersions,
  }
}

function noticesOf(view: FleetView, { source, version }: ProviderVersion): string[] {
  const { providers, stackFacts } = view
  const schema = providers.schemaFor(source, version)?.schema
  const guide = schema && guideUrl(source, version)
  const isUsed = stackFacts.some((facts) => providerUsesOf(facts).some(({ name }) => name === source))
  return [
    !isUsed && `No stack is known to use \`${source}\`.`,
    providers.isUnreleased(source, version) &&
      `The registry did not list \`${source}\` ${version} when it was last asked.`,
    schema
      ? `Code is checked against the schema of \`${source}\` ${schema.version}. A schema shows names, and not the values that they take or what a plan will change.`
      : `There is no schema of \`${source}\` ${majorOf(version)}, so only constraints are checked. ${giveSchema(source, version)}`,
    guide && `The provider’s upgrade guide is at ${guide}`,
  ].filter((notice) => typeof notice === 'string')
}
