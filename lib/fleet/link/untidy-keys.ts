import { posix } from 'node:path'
import { locationUrl, type ReadTarget } from '@/lib/terraform/state/location'
import type { StackCode } from '../model'

const UNTIDY = /(^|\/)\.{0,2}\//

/**
 * Up to 1.5, Terraform's S3 client treats a key as a path, so the state of `./a.tfstate` lies at `a.tfstate`. Later
 * releases take the key as it is (hashicorp/terraform#34279). Where the state is known tells which of them wrote it.
 */
export function whereItLies<Target extends ReadTarget>(target: Target, known: { has(url: string): boolean }): Target {
  if (target.kind !== 's3' || !UNTIDY.test(target.key) || known.has(locationUrl(target))) return target
  const key = posix.normalize(target.key)
  return known.has(locationUrl({ bucket: target.bucket, key })) ? { ...target, key } : target
}

/** Points code at the states that it reaches only through that tidying, and notes that it depends on it. */
export function withTidiedKeys(code: StackCode, states: { has(url: string): boolean }): StackCode {
  const backend = whereItLies(code.backend, states)
  const reads = code.reads.map((read) => ({ ...read, target: whereItLies(read.target, states) }))
  if (backend === code.backend && reads.every(({ target }, index) => target === code.reads[index]?.target)) return code
  const use = { feature: 'untidy-s3-key', file: `/${backend.file}`, line: backend.line } as const
  return { ...code, backend, reads, backendFeatures: [...code.backendFeatures, use] }
}
