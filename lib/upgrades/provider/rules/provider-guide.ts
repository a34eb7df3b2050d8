import type { GuideUse } from '@/lib/terraform/provider/guide-uses'
import { guideUrl, holdsAt } from '@/lib/terraform/provider/guides'
import { findInModules, inModule, quoteName } from '../../provider-findings'
import type { FindingDraft } from '../../rule'
import { asBlocker } from '../tag-advice'
import type { ProviderRule } from '../upgrade'

export const providerGuide: ProviderRule = {
  id: 'provider-guide',
  title: 'The provider changes how it treats the code',
  check(upgrade) {
    const { view, code, source, current } = upgrade
    const matters = ({ change, isRefused }: GuideUse): boolean => isRefused || !current || !holdsAt(change, current)
    const keyOf = ({ change, path, isRefused }: GuideUse): string => [change.type, path, change.since, isRefused].join()
    const found = findInModules(
      view,
      code?.modules() ?? [],
      upgrade,
      ({ guideUses }) => guideUses.filter(matters),
      keyOf,
    )
    return found.map(({ item: { change, path, isRefused }, use, evidence }): FindingDraft => {
      const name = quoteName([change.type, path])
      const finding = {
        message: `From \`${source}\` ${change.since}, ${name} ${change.change}.${inModule(use)}`,
        remedy: `${change.remedy} See ${guideUrl(source, change.since)}`,
        evidence,
      }
      return isRefused ? asBlocker(upgrade, use, name, finding) : { ...finding, severity: 'warning' }
    })
  },
}
