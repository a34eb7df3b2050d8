import { listing, paragraph, titled } from '../document/build'
import type { Block } from '../document/model'

/** @param lines from `waiverLines` */
export function waiverBlocks(lines: string | null): Block[] {
  return titled(
    paragraph('To accept this loss, add to tfleet.yaml:'),
    listing('yaml', lines?.trimEnd().split('\n') ?? []),
  )
}
