import type { ReactNode } from 'react'
import { plural } from '@/lib/common/text'
import { isCutShort } from '@/lib/reports/sections/objects'
import { CodeBlock } from './ui/code-block'
import { Disclosure } from './ui/disclosure'

/** Opens the list of objects, if `text` names only the first. */
export function AllObjects({ addresses = [], text }: { addresses?: readonly string[]; text: string }): ReactNode {
  if (!isCutShort(text, addresses)) return null
  return (
    <Disclosure label={`All ${plural(addresses.length, 'object')}`}>
      <CodeBlock text={addresses.join('\n')} />
    </Disclosure>
  )
}
