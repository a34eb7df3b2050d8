import { plural } from '@/lib/common/text'
import { details, listing } from '../document/build'
import type { Block } from '../document/model'

/** Whether a sentence leaves out some of the objects that it is about. */
export function isCutShort(text: string, addresses: readonly string[]): boolean {
  return addresses.some((address) => !text.includes(`\`${address}\``))
}

export function allObjects(text: string, addresses: readonly string[] = []): Block[] {
  if (!isCutShort(text, addresses)) return []
  return details(`All ${plural(addresses.length, 'object')}`, listing('text', [...addresses]))
}
