import { parseEvidence, type Validation } from '@/lib/fleet/validation'
import { readNamedFile } from './named-file'

const MAX_EVIDENCE_MIB = 64

/** The results in the files that `--evidence` and tfleet.yaml name. One that cannot be read is a UserError. */
export async function readEvidence(files: readonly string[]): Promise<Validation[]> {
  const read = async (file: string): Promise<Validation[]> =>
    parseEvidence(file, await readNamedFile('evidence', file, MAX_EVIDENCE_MIB))
  return (await Promise.all(files.map(read))).flat()
}
