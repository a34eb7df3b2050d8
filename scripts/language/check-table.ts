// Holds the table of names to the real binaries that it is given, from 0.12 on. docs/evidence.md says how to run it.
import { parseArgs } from 'node:util'
import { ACCEPTED_NAMES } from '@/lib/terraform/compatibility/names'
import { formatRelease } from '@/lib/terraform/version'
import { compareWithTable } from './check-names'
import { RealBinary } from './real-binary'

const { values, positionals: paths } = parseArgs({ allowPositionals: true, options: { results: { type: 'string' } } })
if (paths.length === 0) throw new Error('Usage: check-table.ts [--results FOLDER] BINARY...')

for (const path of paths) {
  const binary = new RealBinary(path, values.results)
  const { checked, disagreements } = compareWithTable(binary, [...ACCEPTED_NAMES.keys()])
  for (const sentence of disagreements) console.log(`  ${sentence}`)
  const agreed = checked - disagreements.length
  console.log(`${formatRelease(binary.release)}: ${agreed} of ${checked} agree, of ${ACCEPTED_NAMES.size} names`)
  if (disagreements.length > 0) process.exitCode = 1
}
