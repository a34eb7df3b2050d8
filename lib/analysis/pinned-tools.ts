import { uniqueBy } from '@/lib/common/collections'
import type { Fleet } from '@/lib/fleet/model'
import type { Pin } from '@/lib/terraform/pins/pin'

/** By live repo: the first pin in it of each tool. */
export function pinnedToolsOf({ stacks }: Fleet): Map<string, Pin[]> {
  const byRepo = new Map<string, Pin[]>()
  for (const { code } of stacks) {
    if (!code) continue
    const own = [...(code.pin ? [code.pin] : []), ...code.pinConflicts, ...(code.toolPins ?? [])]
    const inRepo = own.filter(({ tool, module, kind }) => tool && !module && kind !== 'config')
    byRepo.set(
      code.repo,
      uniqueBy([...(byRepo.get(code.repo) ?? []), ...inRepo], ({ tool }) => String(tool)),
    )
  }
  return byRepo
}
