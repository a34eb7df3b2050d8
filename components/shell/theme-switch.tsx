'use client'

import { Monitor, Moon, Sun } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { THEME_COOKIE, type Theme } from './theme'

const ONE_YEAR_IN_SECONDS = 365 * 24 * 60 * 60
const CHOICES = [
  { theme: 'system', label: 'System theme', Icon: Monitor },
  { theme: 'light', label: 'Light theme', Icon: Sun },
  { theme: 'dark', label: 'Dark theme', Icon: Moon },
] as const

function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${ONE_YEAR_IN_SECONDS}; samesite=lax`
}

export function ThemeSwitch({ initial }: { initial: Theme }): ReactNode {
  const [chosen, setChosen] = useState(initial)
  return (
    <div role="group" aria-label="Theme" className="flex h-8 items-center rounded-md border px-0.5">
      {CHOICES.map(({ theme, label, Icon }) => (
        <button
          key={theme}
          type="button"
          title={label}
          aria-label={label}
          aria-pressed={theme === chosen}
          className="rounded-sm p-1.5 text-muted hover:text-ink aria-pressed:bg-raised aria-pressed:text-ink"
          onClick={() => {
            setChosen(theme)
            applyTheme(theme)
          }}
        >
          <Icon size={14} aria-hidden />
        </button>
      ))}
    </div>
  )
}
