import type { Metadata } from 'next'
import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Account } from '@/components/shell/account'
import { Navigation } from '@/components/shell/navigation'
import { OutOfDate } from '@/components/shell/out-of-date'
import { SampleLabel } from '@/components/shell/sample-label'
import { ScanTracker } from '@/components/shell/shown-scan'
import { StackSearch } from '@/components/shell/stack-search'
import { TargetPicker } from '@/components/shell/target-picker'
import { parseTheme, THEME_COOKIE } from '@/components/shell/theme'
import { ThemeSwitch } from '@/components/shell/theme-switch'
import { Navigator } from '@/components/use-navigation'
import { isSample } from '@/lib/dashboard/connection'
import { scanStatus } from '@/lib/dashboard/status'
import './api/in-pages'
import './globals.css'

export const dynamic = 'force-dynamic'
export const metadata: Metadata = { title: { template: '%s · tfleet', default: 'tfleet' }, icons: '/icon.svg' }

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value)
  // An error in the layout would take the whole shell with it. The page meets the same error, and shows it.
  const status = await scanStatus().catch(() => null)
  return (
    <html lang="en" data-theme={theme}>
      <body className="flex min-h-dvh min-w-250 flex-col">
        <a href="#content" className="button fixed -top-20 left-2 z-50 focus:top-2">
          Skip to content
        </a>
        <ScanTracker first={status}>
          <Navigator>
            <header>
              <div className="flex min-h-12 flex-wrap items-center justify-end gap-x-2 gap-y-1 border-b bg-surface px-6 py-1.5">
                <Link href="/" className="mr-2 flex items-center gap-2 text-[15px] font-semibold tracking-tight">
                  <span className="size-5 bg-[url(/icon.svg)]" />
                  <span className="max-xl:sr-only">tfleet</span>
                </Link>
                <Navigation />
                <span className="flex-1" />
                <StackSearch />
                <TargetPicker />
                <ThemeSwitch initial={theme} />
                <Account />
              </div>
              {isSample() && <SampleLabel />}
              <OutOfDate />
            </header>
            <main id="content" className="flex flex-1 flex-col">
              {children}
            </main>
          </Navigator>
        </ScanTracker>
      </body>
    </html>
  )
}
