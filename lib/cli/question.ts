import { UserError } from '@/lib/common/errors'
import { decodeText, listOf } from '@/lib/common/text'
import type { Policy } from '@/lib/config/policy'
import { type Migration, parseMigration } from '@/lib/planner'
import { FILTER_NAMES, parseFilter, type StackFilter } from '@/lib/reports/filter'
import { parseTarget, type Target } from '@/lib/upgrades'
import { readInput } from './inputs'
import type { ReportOptions } from './options'

/** What the options ask for. It is checked before any slow work begins. */
export interface Question {
  target: Target | null
  migration: Migration | null
  filter: StackFilter
}

const MAX_PLAN_BYTES = 256 * 1024 * 1024

export function questionOf(options: Omit<ReportOptions, 'format'>): Question {
  const { plan } = options
  const migration = plan ? parseMigration(plan, decodeText(readInput(plan, MAX_PLAN_BYTES))) : null
  const written = options.target ?? migration?.plan.target
  const target = written ? parseTarget(written) : null
  if (migration && target && target.text !== migration.plan.target)
    throw new UserError(`${plan} is for ${migration.plan.target}, not for ${target.text}.`)
  return { target, migration, filter: filterOf(options, target?.text ?? null) }
}

function filterOf(
  { filter = [], wave, stack = [] }: Omit<ReportOptions, 'format'>,
  target: string | null,
): StackFilter {
  const params = new URLSearchParams(stack.map((name) => ['stack', name]))
  if (wave) params.append('wave', String(wave))
  for (const pair of filter) {
    const [, name = '', value] = /^([^=]*)=(.+)$/s.exec(pair) ?? []
    if (!value || !FILTER_NAMES.some((known) => known === name))
      throw new UserError(`--filter "${pair}" is not NAME=VALUE. The names are ${listOf(FILTER_NAMES, Infinity)}.`)
    params.append(name, value)
  }
  return parseFilter(params, target)
}

export function targetOf({ target }: Question, policy: Policy): Target {
  if (target) return target
  if (policy.target) return parseTarget(policy.target)
  throw new UserError('Give the version to upgrade to, as in --target 1.9.8, or set "target" in tfleet.yaml.')
}

export function conditionsOf<Known extends string>(written: string[] | undefined, known: readonly Known[]): Known[] {
  return [...new Set(written)].map((word) => {
    const condition = known.find((candidate) => candidate === word)
    if (!condition) throw new UserError(`--fail-on does not know "${word}". It takes ${listOf(known, Infinity)}.`)
    return condition
  })
}
