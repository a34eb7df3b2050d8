import { execFileSync } from 'node:child_process'
import { temporaryDirectory } from '@/test/support/temporary'
import { toolPath } from '@/test/support/tools'
import { type Timed, timed } from './timing'
import type { FoundUnit } from './verify'

export const TERRAGRUNT_FIND = '`terragrunt find`'

export async function timeTerragruntFind(repo: string): Promise<Timed<FoundUnit[]>> {
  const { PATH, NODE_ENV } = process.env
  const { time, result } = await timed(() =>
    execFileSync(toolPath('terragrunt-1.0.6', 'terragrunt'), ['find', '--dag', '--dependencies', '--json'], {
      cwd: repo,
      env: { PATH, NODE_ENV, HOME: temporaryDirectory(), AWS_EC2_METADATA_DISABLED: 'true', CHECKPOINT_DISABLE: '1' },
      encoding: 'utf8',
      maxBuffer: Infinity,
    }),
  )
  return { time, result: JSON.parse(result) as FoundUnit[] }
}
