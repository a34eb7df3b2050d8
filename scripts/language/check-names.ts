import { featureStatus } from '@/lib/terraform/compatibility/features'
import type { Name } from '@/lib/terraform/compatibility/names'
import { formatRelease } from '@/lib/terraform/version'
import { sampleOf } from './name-samples'
import type { RealBinary } from './real-binary'

export interface Comparison {
  /** How many of the names have a sample that suits the binary. */
  checked: number
  /** Where the binary and the table differ, as sentences. */
  disagreements: string[]
}

export function compareWithTable(binary: RealBinary, names: readonly Name[]): Comparison {
  const isLacking = (name: Name): boolean => featureStatus(name, binary.release) === 'error'
  const comparison: Comparison = { checked: 0, disagreements: [] }
  for (const name of names) {
    const sample = sampleOf(name)
    if (!sample || (sample.needs && isLacking(sample.needs))) continue
    // Binaries wrap their messages.
    const output = binary.output(sample.files, [sample.command]).replace(/\n(?!Error)/g, ' ')
    const isRefused = sample.refusal.test(output)
    comparison.checked++
    if (isRefused !== isLacking(name))
      comparison.disagreements.push(`${formatRelease(binary.release)} ${isRefused ? 'refuses' : 'accepts'} ${name}`)
  }
  return comparison
}
