import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import type { Replay } from '@/lib/moves/types'
import { movesJson, movesText } from '@/lib/reports/moves'
import { replayFolders } from '@/lib/scan/replay-folders'
import { parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { MAX_STATE_BYTES, readState } from '@/lib/terraform/state/read-state'
import type { StateSummary } from '@/lib/terraform/state/summary'
import { ownConfig, readInput, userCacheDirectory } from '../inputs'
import type { SourceOptions } from '../options'
import { exitCodeOfGate, hasColour, printNote, printResult } from '../output'
import { conditionsOf } from '../question'

export interface MovesOptions extends Pick<SourceOptions, 'config' | 'mirror' | 'offline'> {
  state: string
  from: string
  to: string
  using: string
  format: 'text' | 'json'
  failOn?: string[]
  allowIncomplete?: boolean
}

const LOSSES = ['destroy', 'at-risk'] as const

export async function moves({ from, to, config, mirror, offline, ...options }: MovesOptions): Promise<void> {
  const conditions = conditionsOf(options.failOn, LOSSES)
  const using = parseTargetRelease(options.using)
  const state = stateIn(options.state)
  const settings = ownConfig({ config, mirror, offline })
  const result = await replayFolders({ state, from, to, using }, settings, userCacheDirectory())
  printResult(options.format === 'json' ? movesJson(result) : movesText(result, using, hasColour(process.stdout)))
  if (conditions.length === 0) return

  const isFound = conditions.some((loss) => occurs(loss, result.replay))
  const outcome = isFound ? 'failed' : result.gaps.length > 0 ? 'not-judged' : 'passed'
  if (outcome === 'not-judged') printNote(`Not judged: ${listOf(conditions)}. ${result.gaps.join(' ')}`)
  process.exitCode = exitCodeOfGate(outcome, options.allowIncomplete)
}

function stateIn(file: string): StateSummary {
  const reading = readState(file, readInput(file, MAX_STATE_BYTES))
  if (reading.kind === 'state') return reading.summary
  throw new UserError(
    `${file} is not a state that can be read.${reading.kind === 'unreadable' ? ` ${reading.detail}` : ''}`,
  )
}

function occurs(loss: (typeof LOSSES)[number], replay: Replay): boolean {
  if (!replay.ok) return false
  if (loss === 'at-risk') return replay.atRisk.length > 0
  return replay.instances.some(({ outcome }) => outcome === 'destroyed' || outcome === 'replaced')
}
