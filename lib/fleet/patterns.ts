import type { StateLocation } from '@/lib/terraform/state/location'

/** A bucket and a key, each as its known pieces with unknown text between them. */
export interface LocationPattern {
  bucket: readonly string[]
  key: readonly string[]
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

export function couldName(pattern: LocationPattern, { bucket, key }: StateLocation): boolean {
  return fitsParts(pattern.bucket, bucket) && fitsParts(pattern.key, key)
}

export function describePattern({ bucket, key }: LocationPattern): string {
  const show = (parts: readonly string[]): string => parts.join('*').replace(/\*+/g, '*')
  return `s3://${show(bucket)}/${show(key)}`
}
