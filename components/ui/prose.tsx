import type { ReactNode } from 'react'

/** Text in which backticks mark code. Nothing else in it is markup. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((piece, index) =>
    index % 2 === 1 ? (
      <code key={index} className="code">
        {piece}
      </code>
    ) : (
      piece
    ),
  )
}
