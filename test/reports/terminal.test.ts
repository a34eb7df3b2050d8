import { expect, it } from 'vitest'
import { code, table } from '@/lib/reports/document/build'
import { printTerminal } from '@/lib/reports/document/terminal'

it('keeps columns in line where a name gets marks around it', () => {
  const rows = ['my app', 'network'].map((name) => [[code(name)], ['ready']])
  expect(printTerminal(table(['Stack', 'Verdict'], rows), false)).toBe(
    'Stack     Verdict\n`my app`  ready\nnetwork   ready\n',
  )
})
