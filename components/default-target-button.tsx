'use client'

import type { ReactNode } from 'react'
import { useNavigation } from './use-navigation'

/** It keeps the page and its filters. */
export function DefaultTargetButton(): ReactNode {
  const { chooseTarget } = useNavigation()
  return (
    <button type="button" className="button text-ink" onClick={() => chooseTarget(null)}>
      Use the default target
    </button>
  )
}
