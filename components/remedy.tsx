import { CornerDownRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Note } from './ui/note'
import { Prose } from './ui/prose'

export function Remedy({ text }: { text: string }): ReactNode {
  return (
    <Note icon={CornerDownRight}>
      <Prose text={text} />
    </Note>
  )
}
