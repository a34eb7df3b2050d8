import { stringify } from 'csv-stringify/sync'
import { visible } from './model'

export type Cell = string | number | null | undefined

/** For a spreadsheet, in which no cell becomes a formula. */
export function printCsv(header: string[], rows: Cell[][]): string {
  return stringify([header, ...rows.map((cells) => cells.map((cell) => visible(String(cell ?? ''))))], {
    escape_formulas: true,
    // Where the list separator is a semicolon, a spreadsheet would start a new cell after a bare one.
    quoted_match: ';',
    record_delimiter: 'windows',
  })
}
