'use client'

import clsx from 'clsx'
import { Command } from 'cmdk'
import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatNumber } from '@/lib/common/text'
import { useNavigation } from '../use-navigation'
import { Popover } from './popover'

export interface Choice {
  value: string
  label?: string
  count?: number
}

interface PickerProps {
  /** The URL parameter that holds the choice. */
  name: string
  label: string
  choices: Choice[]
  chosen: readonly string[]
  multiple?: boolean
  /** Lets a value be typed that is not listed, and says which kind. */
  typedHint?: string
}

export function Picker({ name, label, choices, chosen: shown, multiple = false, typedHint }: PickerProps): ReactNode {
  const { params, change, isPending } = useNavigation()
  // A second tick may come before the server has answered the first.
  const chosen = isPending && (multiple || params.has(name)) ? params.getAll(name) : shown
  const single = choices.find(({ value }) => value === chosen[0])?.label ?? chosen[0]

  function choose(value: string): void {
    const others = chosen.filter((other) => other !== value)
    change({ [name]: !multiple ? [value] : chosen.includes(value) ? others : [...others, value] })
  }

  const buttonLabel = multiple ? (
    <>
      {label}{' '}
      {chosen.length > 0 && <span className="rounded-sm bg-accent/10 px-1 text-xs text-accent">{chosen.length}</span>}
    </>
  ) : (
    <>
      <span className="font-normal text-muted">{label}</span> <span className="max-w-56 truncate">{single}</span>
    </>
  )
  return (
    <Popover label={buttonLabel} className="w-88">
      {(close) => (
        <Choices
          {...{ label, choices, chosen, multiple, typedHint }}
          onChoose={(value) => {
            if (!multiple) close()
            choose(value)
          }}
        />
      )}
    </Popover>
  )
}

function Choices({
  label,
  choices,
  chosen,
  multiple,
  typedHint,
  onChoose,
}: Omit<PickerProps, 'name'> & { onChoose(value: string): void }): ReactNode {
  const [search, setSearch] = useState('')
  const typed = search.trim()
  const matches = choices.filter(({ value, label: text = '' }) =>
    `${value} ${text}`.toLowerCase().includes(typed.toLowerCase()),
  )
  const offersTyped = typedHint && typed && !choices.some(({ value }) => value === typed)
  const shown = offersTyped ? [...matches, { value: typed, label: `Use “${typed}”` }] : matches
  return (
    <Command label={label} shouldFilter={false}>
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder={typedHint ?? 'Search'}
        className="h-9 w-full border-b px-3 outline-none"
      />
      <Command.List className="max-h-80 overflow-y-auto p-1">
        {shown.map(({ value, label: text = value, count }) => (
          <Command.Item
            key={value}
            value={JSON.stringify(value)}
            aria-checked={chosen.includes(value)}
            onSelect={() => onChoose(value)}
            className="option"
          >
            <span
              className={clsx(
                'flex size-4 shrink-0 items-center justify-center text-accent',
                multiple && 'rounded-sm border border-muted/50',
              )}
            >
              {chosen.includes(value) && <Check size={13} aria-hidden />}
            </span>
            <span className="min-w-0 flex-1 wrap-anywhere">{text}</span>{' '}
            {count !== undefined && <span className="text-xs text-muted tabular-nums">{formatNumber(count)}</span>}
          </Command.Item>
        ))}
      </Command.List>
      {shown.length === 0 && <p className="px-3 pb-3 text-muted">Nothing matches.</p>}
    </Command>
  )
}
