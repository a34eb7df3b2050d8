'use client'

import { Command } from 'cmdk'
import { Check, Crosshair } from 'lucide-react'
import { useSearchParams } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { shortTarget, targetChoices } from '@/lib/dashboard/target-choices'
import type { OutdatedRow } from '@/lib/reports/outdated'
import { Popover } from '../ui/popover'
import { useApi } from '../use-api'
import { useNavigation } from '../use-navigation'
import { useShownScan } from './shown-scan'

export function TargetPicker(): ReactNode {
  const { chooseTarget } = useNavigation()
  const fallback = useShownScan()?.defaultTarget
  const current = useSearchParams().get('target') || fallback
  if (!fallback || !current) return null
  const label = (
    <>
      <Crosshair size={14} className="shrink-0 text-muted" aria-hidden />
      <span className="font-normal text-muted max-xl:sr-only">Target</span>{' '}
      <span title={current} className="max-w-28 truncate tabular-nums xl:max-w-44">
        {shortTarget(current)}
      </span>
    </>
  )
  return (
    <Popover label={label} align="right" className="w-96">
      {(close) => (
        <Targets
          current={current}
          fallback={fallback}
          onChoose={(target) => {
            close()
            chooseTarget(target)
          }}
        />
      )}
    </Popover>
  )
}

interface TargetsProps {
  current: string
  fallback: string
  onChoose(target: string): void
}

function Targets({ current, fallback, onChoose }: TargetsProps): ReactNode {
  const [search, setSearch] = useState('')
  const { body } = useApi<{ upgrades: OutdatedRow[] }>('/api/v1/upgrades?counts=0')
  const { groups, problem } = targetChoices(body?.upgrades ?? [], fallback, search.trim())
  return (
    <Command label="Target version" shouldFilter={false}>
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder="1.9.8, tofu-1.9.1, aws@6 or a module's name"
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
                className="option tabular-nums wrap-anywhere"
              >
                {target.replace(/^(provider|module):/, '')}
                {target === current && <Check size={14} className="ml-auto shrink-0 text-accent" aria-hidden />}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      {groups.length === 0 && <p className="px-3 pb-3 wrap-anywhere text-muted">{problem}</p>}
    </Command>
  )
}
