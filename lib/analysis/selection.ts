import { matchesAny } from '@/lib/config/globs'
import type { Policy } from '@/lib/config/policy'
import type { Stack } from '@/lib/fleet/model'
import { locationUrl } from '@/lib/terraform/state/location'

const USUAL_ENVIRONMENT =
  /(?:^|[/_.:[ -])(dev|development|test|testing|qa|uat|integration|sandbox|stage|staging|pre-?prod|non-?prod|prod|production)(?=$|[/_.:\] -])/i

/** Globs in tfleet.yaml select stacks by name, id, path, repo and path, key or s3:// URL. */
export function isSelected(globs: readonly string[], { id, name, code, location }: Stack): boolean {
  if (globs.length === 0) return false
  const labels = [
    name,
    id,
    ...(code ? [code.path, `${code.repo}/${code.path}`] : []),
    ...(location ? [locationUrl(location), location.key] : []),
  ]
  return labels.some((label) => matchesAny(globs, label))
}

/** A state that has code is never retired, whatever tfleet.yaml says. */
export function isRetired(stack: Stack, { retired }: Policy): boolean {
  return !stack.code && isSelected(retired, stack)
}

/** `YYYY-MM-DD`, in UTC. */
export function dayOf(moment: Date): string {
  return moment.toISOString().slice(0, 10)
}

/** As tfleet.yaml says or, if it names none, by the usual words in the stack's variant, name or state. */
export function environmentOf(stack: Stack, { environments, plan }: Policy): string | null {
  const declared = Object.entries(environments)
  if (declared.length > 0) return declared.find(([, globs]) => isSelected(globs, stack))?.[0] ?? null
  const labels = [stack.code?.variant, stack.name, stack.location?.key, stack.location?.bucket]
    .filter(Boolean)
    .join(' ')
  const words = plan.environment_order.length > 0 ? labels.split(/[/_.:[\] ]/) : []
  return (
    words.find((word) => plan.environment_order.includes(word)) ??
    USUAL_ENVIRONMENT.exec(labels)?.[1]?.toLowerCase() ??
    null
  )
}
