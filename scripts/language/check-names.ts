import { featureStatus } from '@/lib/terraform/compatibility/features'
import type { Name } from '@/lib/terraform/compatibility/names'
import { formatRelease, type Release, seriesOf } from '@/lib/terraform/version'
import { sampleOf } from './name-samples'
import type { RealBinary } from './real-binary'

export interface Comparison {
  /** How many of the names have a sample that suits the binary. */
  checked: number
  /** Where the binary and the table differ, as sentences. */
  disagreements: string[]
}

/** 1.13 drops actions without a word. The table has it lack them, since they would not run. */
function isIgnored(name: Name, { tool, version }: Release): boolean {
  return tool === 'terraform' && seriesOf(version) === '1.13' && /^syntax:(action|.*\.action_trigger)\b/.test(name)
}

export function compareWithTable(binary: RealBinary, names: readonly Name[]): Comparison {
  const isLacking = (name: Name): boolean => featureStatus(name, binary.release) === 'error'
  const comparison: Comparison = { checked: 0, disagreements: [] }
  for (const name of names) {
    const sample = sampleOf(name)
    if (!sample || (sample.needs && isLacking(sample.needs)) || isIgnored(name, binary.release)) continue
    // Binaries wrap their messages.
    const output = binary.output(sample.files, [sample.command]).replace(/\n(?!Error)/g, ' ')
    const isRefused = sample.refusal.test(output)
    comparison.checked++
    if (isRefused !== isLacking(name))
      comparison.disagreements.push(`${formatRelease(binary.release)} ${isRefused ? 'refuses' : 'accepts'} ${name}`)
  }
  return comparison
}
