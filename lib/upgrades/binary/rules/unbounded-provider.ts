import { groupBy } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { hasUpperBound } from '@/lib/terraform/constraint'
import { boundsProvider } from '@/lib/terraform/provider/constraint'
import { isAtLeast } from '@/lib/terraform/version'
import { MAX_EVIDENCE } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const unboundedProvider: BinaryRule = {
  id: 'unbounded-provider',
  title: 'A fresh init can install a new major version of a provider',
  check({ facts, code, to, hasReachedTarget }) {
    if (!code || hasReachedTarget) return []
    const locked = holds('honoursLockFile', to) ? facts.code?.lockedProviders : null
    const isBound = isAtLeast(to.version, '0.13.0') ? boundsProvider : hasUpperBound
    const unbounded = [...groupBy(code.all('providers'), ({ name }) => name)].filter(
      ([name, uses]) => !locked?.[name] && !uses.some(({ constraints }) => constraints.some(isBound)),
    )
    if (unbounded.length === 0) return []
    const lock = holds('honoursLockFile', to) ? ', or commit `.terraform.lock.hcl`' : ''
    return [
      {
        severity: 'warning',
        message: `No upper bound or lock file limits ${listOf(unbounded.map(([name]) => name))}, so the fresh \`init\` of an upgrade can install a new major version.`,
        remedy: `Add a \`~>\` constraint at the version in use${lock}.`,
        evidence: unbounded.slice(0, MAX_EVIDENCE).flatMap(([, [first]]) => first?.evidence ?? []),
      },
    ]
  },
}
