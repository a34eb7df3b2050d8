'use client'
import { type ReactNode, useEffect, useState } from 'react'
import { formatNumber, plural } from '@/lib/common/text'
import { hrefOf, type ParamChanges, upgradeHref } from '@/lib/dashboard/urls'
import { abridgeVersions } from '@/lib/reports/abridge-versions'
import type { OutdatedRow } from '@/lib/reports/outdated'
import { callApi } from '../call-api'
import { Link } from '../link'
import { useShownScan } from '../shell/shown-scan'
import { Prose } from '../ui/prose'

const HOST = /^[\w-]+(\.[\w-]+)+\//

type Answer = OutdatedRow | { error: string }

/** Each row's counts take a verdict for every stack, so they are asked for one at a time, from the top. */
function useJudgedRows(rows: readonly OutdatedRow[]): Map<OutdatedRow, Answer> {
  const scan = useShownScan()?.scan
  const [answers, setAnswers] = useState(new Map<OutdatedRow, Answer>())
  useEffect(() => {
    const request = new AbortController()
    async function judgeAll(): Promise<void> {
      for (const row of rows.filter(({ target }) => target !== null)) {
        const href = hrefOf('/api/v1/upgrades', { kind: row.kind, name: row.name, scan })
        const { body, error } = await callApi<{ upgrades: OutdatedRow[] }>(href, { signal: request.signal })
        if (request.signal.aborted) return
        setAnswers((earlier) => new Map(earlier).set(row, body?.upgrades[0] ?? { error: error ?? 'No answer.' }))
      }
    }
    void judgeAll()
    return () => request.abort()
  }, [rows, scan])
  return answers
}

/** @param rows without their counts */
export function UpgradeRows({ rows, hasBucket }: { rows: readonly OutdatedRow[]; hasBucket: boolean }): ReactNode {
  const answers = useJudgedRows(rows)
  return rows.map((row) => (
    <tr key={`${row.kind} ${row.name}`} className="tabular-nums">
      <th scope="row" className="wrap-anywhere">
        <Link href={upgradeHref(row)} title={row.name} aria-label={row.name} className="link font-medium">
          {row.name.replace(HOST, '')}
        </Link>
        <div className="text-xs font-normal text-muted">
          {row.kind}, in {plural(row.stacks, 'stack')}
        </div>
      </th>
      <td>
        <Versions row={row} />
      </td>
      <td className="wrap-anywhere">
        {row.target === null ? (
          <span className="text-muted">Not known</span>
        ) : (
          <Link
            href={hrefOf('/', { target: row.target })}
            aria-label={`Upgrade ${row.name} to ${row.newest}`}
            className="link"
          >
            Upgrade to {row.newest}
          </Link>
        )}
      </td>
      <Counts row={row} answer={answers.get(row)} hasBucket={hasBucket} />
    </tr>
  ))
}

function Versions({ row }: { row: OutdatedRow }): ReactNode {
  const { versions } = row
  const { before, hidden, after } = abridgeVersions(versions)
  const chipOf = ({ version, stacks }: OutdatedRow['versions'][number]): ReactNode => (
    <Link
      key={version}
      href={upgradeHref(row, { 'in-use': version ?? 'unknown' })}
      className="rounded-md border px-2 wrap-anywhere hover:border-accent"
    >
      <span className="font-mono">{version ?? 'unknown'}</span>{' '}
      <span className="ml-0.5 border-l pl-1.5 text-muted">{formatNumber(stacks)}</span>
    </Link>
  )
  return (
    <div className="flex flex-wrap gap-1.5 text-xs leading-5.5">
      {before.map(chipOf)}
      {hidden > 0 && (
        <Link href={upgradeHref(row)} className="link p-px">
          {formatNumber(hidden)} more
        </Link>
      )}
      {after.map(chipOf)}
    </div>
  )
}

function Counts({
  row,
  answer,
  hasBucket,
}: {
  row: OutdatedRow
  answer: Answer | undefined
  hasBucket: boolean
}): ReactNode {
  const { target } = row
  if (!answer || 'error' in answer)
    return (
      <td colSpan={3} aria-busy={target !== null && !answer} className="text-muted">
        {answer?.error ?? (target === null ? '–' : 'Working it out…')}
      </td>
    )
  const { behind, ready, codeReady, obstacle } = answer
  const count = (stacks: number | null, filter: ParamChanges): ReactNode =>
    stacks ? (
      <Link href={upgradeHref(row, filter)} className="link whitespace-nowrap">
        {plural(stacks, 'stack')}
      </Link>
    ) : (
      <span className="text-muted">None</span>
    )
  return (
    <>
      <td>{count(behind, { only: 'behind' })}</td>
      <td>{hasBucket ? count(ready, { verdict: 'ready' }) : count(codeReady, { only: 'code-ready' })}</td>
      <td className="wrap-anywhere">
        {obstacle ? (
          <p>
            <Prose text={obstacle.title} /> ({count(obstacle.stacks, { ...obstacle.filter, only: 'behind' })})
          </p>
        ) : (
          <span className="text-muted">–</span>
        )}
      </td>
    </>
  )
}
