'use client'

import { Download } from 'lucide-react'
import { useSearchParams } from 'next/navigation'
import type { ReactNode } from 'react'
import { hrefOf, type ParamChanges } from '@/lib/dashboard/urls'
import { FORMAT_DETAILS, REPORT_FORMATS } from '@/lib/reports/formats'
import { DownloadLink } from './download-link'
import { Popover } from './ui/popover'

interface ExportMenuProps {
  label?: string
  /** What the files cover, in words. */
  scope?: string
  /** The same, as parameters of the report. */
  filter?: ParamChanges
}

export function ExportMenu({ label = 'Export', scope = 'The whole fleet', filter = {} }: ExportMenuProps): ReactNode {
  const target = useSearchParams().get('target')
  const buttonLabel = (
    <>
      <Download size={14} aria-hidden />
      {label}
    </>
  )
  return (
    <Popover label={buttonLabel} align="right" className="w-80 p-1">
      {(close) => (
        <>
          <p className="mb-1 border-b px-2 pt-1 pb-2 text-xs wrap-anywhere text-muted">{scope}</p>
          {REPORT_FORMATS.filter((format) => format !== 'text').map((format) => (
            <DownloadLink
              key={format}
              href={hrefOf('/api/v1/report', { target, ...filter, format, download: 1 })}
              onSaved={close}
              className="option block"
            >
              <span className="block font-medium">{FORMAT_DETAILS[format].label}</span>{' '}
              <span className="block text-xs text-muted">{FORMAT_DETAILS[format].description}</span>
            </DownloadLink>
          ))}
        </>
      )}
    </Popover>
  )
}
