'use client'

import { Command } from 'cmdk'
import { Check, Crosshair } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { latestPatches } from '@/lib/terraform/compatibility/releases'
import { formatRelease, parseVersion, toolName } from '@/lib/terraform/version'
import { LoadingBar } from '../ui/loading-bar'
import { Popover } from '../ui/popover'
import { useNavigation } from '../use-navigation'

interface TargetPickerProps {
  fallback: string
  /** The releases that the fleet runs, newest first. */
  inUse: string[]
}

export function TargetPicker({ fallback, inUse }: TargetPickerProps): ReactNode {
  const { params, change, isPending } = useNavigation()
  const current = params.get('target') || fallback
  const label = (
    <>
      <Crosshair size={14} className="text-muted" aria-hidden />
      <span className="font-normal text-muted">Target</span>{' '}
      <span className="max-w-28 truncate tabular-nums">{current}</span>
    </>
  )
  return (
    <>
      {isPending && <LoadingBar />}
      <Popover label={label} align="right" className="w-64">
        {(close) => (
          <Targets
            current={current}
            fallback={fallback}
            inUse={inUse}
            onChoose={(target) => {
              close()
              change({ target, wave: null, step: null, migration: null })
            }}
          />
        )}
      </Popover>
    </>
  )
}

function Targets({
  current,
  fallback,
  inUse,
  onChoose,
}: TargetPickerProps & { current: string; onChoose(target: string): void }): ReactNode {
  const [search, setSearch] = useState('')
  const typed = search.trim()
  const groups = [
    { heading: 'In the fleet', targets: inUse },
    ...(['terraform', 'opentofu'] as const).map((tool) => ({
      heading: toolName(tool),
      targets: latestPatches(tool)
        .map(formatRelease)
        .filter((target) => !inUse.includes(target))
        .reverse(),
    })),
  ]
    .map(({ heading, targets }) => ({ heading, targets: targets.filter((target) => target.includes(typed)) }))
    .filter(({ targets }) => targets.length > 0)
  const isListed = groups.some(({ targets }) => targets.includes(typed))
  const namesRelease = (parseVersion(typed.replace(/^tofu-/, ''))?.segments.length ?? 0) >= 2
  if (namesRelease && !isListed) groups.unshift({ heading: 'As typed', targets: [typed] })

  return (
    <Command label="Target version" shouldFilter={false}>
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder="1.9.8, 1.9 or tofu-1.9.1"
        className="h-9 w-full border-b px-3 outline-none"
      />
      <Command.List className="max-h-80 overflow-y-auto p-1 **:[[cmdk-group-heading]]:px-2 **:[[cmdk-group-heading]]:py-1 **:[[cmdk-group-heading]]:text-xs **:[[cmdk-group-heading]]:text-muted">
        {groups.map(({ heading, targets }) => (
          <Command.Group key={heading} heading={heading}>
            {targets.map((target) => (
              <Command.Item
                key={target}
                value={target}
                onSelect={() => onChoose(target)}
                className="option tabular-nums"
              >
                {target}
                {target === fallback && <span className="text-xs text-muted">default</span>}
                {target === current && <Check size={14} className="ml-auto text-accent" aria-hidden />}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      {groups.length === 0 && <p className="px-3 pb-3 text-muted">Write a version as 1.9.8, 1.9 or tofu-1.9.1.</p>}
    </Command>
  )
}
