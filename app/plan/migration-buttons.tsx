'use client'

import { Bookmark, Trash2 } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { ActionError } from '@/components/action-error'
import { useShownScan } from '@/components/shell/shown-scan'
import { Popover } from '@/components/ui/popover'
import { useAction } from '@/components/use-action'
import { hrefOf, migrationHref } from '@/lib/dashboard/urls'

export function SaveMigration({ target }: { target: string }): ReactNode {
  const router = useRouter()
  const { run, isPending, error } = useAction()
  const scan = useShownScan()?.scan
  const [name, setName] = useState('')

  function save(): void {
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ name, target, scan }),
    }
    run('/api/v1/migrations', request, () => router.push(hrefOf('/plan', { migration: name.trim(), target })))
  }

  const label = (
    <>
      <Bookmark size={14} aria-hidden />
      Save as migration
    </>
  )
  return (
    <Popover label={label} align="right" buttonClassName="button button-primary" className="w-80 p-3">
      {() => (
        <form action={save} className="flex flex-col gap-2">
          <p className="text-muted">
            This plan changes with every scan. A migration keeps its waves, and ticks off its steps as scans see them
            done.
          </p>
          <label className="flex flex-col gap-1 font-medium">
            Name
            <input
              autoFocus
              required
              maxLength={80}
              value={name}
              onChange={(event) => setName(event.target.value)}
              className="field font-normal"
            />
          </label>
          <p role="alert" className="wrap-anywhere text-danger empty:hidden">
            <ActionError error={error} />
          </p>
          <button disabled={isPending} className="button button-primary self-end">
            Save
          </button>
        </form>
      )}
    </Popover>
  )
}

export function DeleteMigration({ name }: { name: string }): ReactNode {
  const router = useRouter()
  const { run, isPending, error } = useAction()
  const label = (
    <>
      <Trash2 size={14} aria-hidden />
      Delete
    </>
  )
  return (
    <Popover label={label} align="right" className="w-72 p-3">
      {() => (
        <div className="flex flex-col gap-2 wrap-anywhere">
          <p>Delete “{name}” for everyone? Its wave numbers cannot be brought back.</p>
          <p role="alert" className="text-danger empty:hidden">
            <ActionError error={error} />
          </p>
          <button
            type="button"
            disabled={isPending}
            className="button self-end text-danger"
            onClick={() => run(migrationHref(name), { method: 'DELETE' }, () => router.replace('/plan'))}
          >
            Delete the migration
          </button>
        </div>
      )}
    </Popover>
  )
}
