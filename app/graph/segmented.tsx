import type { ReactNode } from 'react'

interface SegmentedProps<Value> {
  label: string
  choices: readonly { value: Value; label: string }[]
  chosen: Value | null
  onChoose(value: Value): void
}

export function Segmented<Value extends string>({
  label,
  choices,
  chosen,
  onChoose,
}: SegmentedProps<Value>): ReactNode {
  return (
    <div role="group" aria-label={label} className="flex h-8 gap-0.5 rounded-md border bg-surface p-0.5">
      {choices.map(({ value, label: text }) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === chosen}
          className="flex-auto rounded-sm px-2 font-medium text-muted hover:text-ink aria-pressed:bg-accent/10 aria-pressed:text-accent"
          onClick={() => onChoose(value)}
        >
          {text}
        </button>
      ))}
    </div>
  )
}
