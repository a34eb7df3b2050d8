import type { ReadTarget, StateLocation } from '@/lib/terraform/state/location'
import type { Stack } from './model'

/** A bucket and a key, each as its known pieces with unknown text between them. */
export interface LocationPattern {
  bucket: readonly string[]
  key: readonly string[]
  /** Absent for S3. On another backend, `key` stands for the whole place of the state, and `bucket` is empty. */
  backend?: string
}

/** Where a state lies, in the terms of a pattern. */
export type AnyLocation = StateLocation & Pick<LocationPattern, 'backend'>

/** Null for a read that is fully known. */
export function patternOf(target: ReadTarget): LocationPattern | null {
  if (target.kind === 'unresolved') return { bucket: target.bucket, key: target.key }
  if (target.kind === 's3' || target.locator !== null) return null
  return { backend: target.backend, bucket: [''], key: target.knownParts ?? ['', ''] }
}

/** A state whose place on its backend is not known has no key, so only a read that is open to all of that backend fits. */
export function anyLocationOf({ location, code }: Stack): AnyLocation | null {
  if (location || code?.backend.kind !== 'foreign') return location
  const locator = code.backend.locator ?? `${code.backend.backend}://`
  const [backend = '', ...rest] = locator.split('://')
  return { backend, bucket: '', key: rest.join('://') }
}

export function fitsParts(parts: readonly string[], text: string): boolean {
  const [first = '', ...rest] = parts
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let position = first.length
  for (const part of rest) {
    const found = text.indexOf(part, position)
    if (found < 0) return false
    position = found + part.length
  }
  return text.length - last.length >= position && text.endsWith(last)
}

export function couldName(pattern: LocationPattern, { backend, bucket, key }: AnyLocation): boolean {
  return pattern.backend === backend && fitsParts(pattern.bucket, bucket) && fitsParts(pattern.key, key)
}

export function describePattern({ backend, bucket, key }: LocationPattern): string {
  const show = (parts: readonly string[]): string => parts.join('*').replace(/\*+/g, '*')
  return backend ? `${backend}://${show(key)}` : `s3://${show(bucket)}/${show(key)}`
}
