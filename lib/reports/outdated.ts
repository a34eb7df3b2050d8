import { quote } from 'shlex'
import type { FleetView } from '@/lib/analysis'
import { formatNumber, plural } from '@/lib/common/text'
import { type Outlook, stacksUsing, type Upgradable } from '@/lib/upgrades'
import { abridgeVersions } from './abridge-versions'
import { alert, aside, code, heading, inline, item, list, names, paragraph, prose, strong } from './document/build'
import { printCsv } from './document/csv'
import { printJson } from './document/json'
import type { Block, ListItem } from './document/model'
import { printTerminal } from './document/terminal'

export const OUTDATED_FORMATS = ['text', 'json', 'csv'] as const
export type OutdatedFormat = (typeof OUTDATED_FORMATS)[number]

/** One row of the Upgrades page, as the API and `tfleet outdated` give it. */
export interface OutdatedRow extends Pick<Upgradable, 'kind' | 'name' | 'newest' | 'target'> {
  stacks: number
  versions: { version: string | null; stacks: number }[]
  /** These are null when no newest version is known. */
  behind: number | null
  ready: number | null
  codeReady: number | null
  obstacle: Outlook['obstacle']
}

export function outdatedRow(upgradable: Upgradable, outlook: Outlook | null): OutdatedRow {
  const { kind, name, versions, newest, target } = upgradable
  return {
    kind,
    name,
    stacks: stacksUsing(upgradable).length,
    versions: versions.map(({ version, stacks }) => ({ version, stacks: stacks.length })),
    newest,
    target,
    ...(outlook ?? { behind: null, ready: null, codeReady: null, obstacle: null }),
  }
}

export function outdatedReport(view: FleetView, rows: OutdatedRow[], format: OutdatedFormat, colour = false): string {
  if (format === 'json') return printJson({ schemaVersion: 1, upgrades: rows }, 2)
  return format === 'csv' ? asCsv(rows) : printTerminal(asBlocks(view, rows), colour)
}

function versionsOf({ versions }: OutdatedRow): string[] {
  return versions.map(({ version, stacks }) => `${version ?? 'unknown'} (${formatNumber(stacks)})`)
}

function asCsv(rows: OutdatedRow[]): string {
  const header = ['kind', 'name', 'stacks', 'versions', 'newest', 'target', 'behind', 'ready', 'code_ready', 'obstacle']
  return printCsv(
    header,
    rows.map((row) => {
      const { kind, name, stacks, newest, target, behind, ready, codeReady, obstacle } = row
      return [kind, name, stacks, versionsOf(row).join('; '), newest, target, behind, ready, codeReady, obstacle?.title]
    }),
  )
}

function asBlocks(view: FleetView, rows: OutdatedRow[]): Block[] {
  const behind = rows.filter((row) => row.behind !== 0)
  const current = rows.filter((row) => row.behind === 0).map(({ name }) => name)
  return [
    heading(1, 'Upgrades'),
    ...view.fleet.sources.flatMap(({ error }) => (error ? alert(error) : [])),
    ...(view.hasBucket
      ? []
      : [aside('No bucket was scanned, so only code is judged. Add the bucket to check reads and destroys.')]),
    ...list(behind.map((row) => rowItem(row, view.hasBucket))),
    ...(current.length > 0 ? [paragraph('On the newest version everywhere: ', names(current), '.')] : []),
  ]
}

function rowItem(row: OutdatedRow, hasBucket: boolean): ListItem {
  const { kind, name, stacks, newest, target, behind, ready, codeReady, obstacle } = row
  const { before, hidden, after } = abridgeVersions(versionsOf(row))
  const shown = [...before, ...(hidden > 0 ? [`${hidden} more`] : []), ...after]
  const canGo = hasBucket
    ? `${formatNumber(ready ?? 0)} could go today`
    : `code is ready in ${formatNumber(codeReady ?? 0)}`
  const standing =
    behind === null
      ? `${plural(stacks, 'stack')}, and no newest version is known`
      : `${formatNumber(behind)} of ${plural(stacks, 'stack')} behind ${newest}, ${canGo}`
  return {
    text: inline(strong(name), ` (${kind}): ${standing}.`),
    blocks: list([
      item(`In use: ${shown.join(', ')}`),
      ...(obstacle ? [item(`Main obstacle, in ${plural(obstacle.stacks, 'stack')}: `, prose(obstacle.title))] : []),
      ...(target ? [item(code(`--target ${quote(target)}`))] : []),
    ]),
  }
}
