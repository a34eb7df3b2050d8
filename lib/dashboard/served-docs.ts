import { type Docs, docsIn } from '@/lib/common/docs'

/** `tfleet serve` says through the environment where its package keeps the manual. */
export function servedDocs(): Docs {
  return docsIn(process.env.TFLEET_SERVED_DOCS ?? 'docs')
}
