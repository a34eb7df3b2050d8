'use client'

import clsx from 'clsx'
import { ChevronDown } from 'lucide-react'
import { type ReactNode, useId, useRef, useState } from 'react'

interface PopoverProps {
  label: ReactNode
  /** The edge of the button that the panel lines up with. */
  align?: 'left' | 'right'
  buttonClassName?: string
  className?: string
  children: (close: () => void) => ReactNode
}

/** A button with a panel under it. The browser's own popover sees to Escape, outside clicks and focus. */
export function Popover({
  label,
  align = 'left',
  buttonClassName = 'button',
  className,
  children,
}: PopoverProps): ReactNode {
  const id = useId()
  const button = useRef<HTMLButtonElement>(null)
  const [place, setPlace] = useState<{ top: number; left?: number; right?: number } | null>(null)
  const [isOpen, setOpen] = useState(false)

  function placeUnderButton(): void {
    const box = button.current?.getBoundingClientRect()
    if (!box) return
    const side =
      align === 'left'
        ? { left: box.left + scrollX }
        : { right: document.documentElement.clientWidth - box.right - scrollX }
    setPlace({ top: box.bottom + scrollY + 4, ...side })
  }

  return (
    <>
      <button ref={button} type="button" popoverTarget={id} className={buttonClassName} onClick={placeUnderButton}>
        {label}
        <ChevronDown size={13} className="opacity-60" aria-hidden />
      </button>
      <div
        id={id}
        popover="auto"
        onToggle={(event) => setOpen(event.newState === 'open')}
        style={place ?? undefined}
        className={clsx('floating absolute inset-auto font-normal', !isOpen && 'invisible', className)}
      >
        {isOpen && children(() => document.getElementById(id)?.hidePopover())}
      </div>
    </>
  )
}
