import { groupBy, required, unique } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { listOf } from '@/lib/common/text'
import type { GateGap, GateResult, Occurrence } from '@/lib/gate'
import { childPath, ROOT } from '@/lib/terraform/file-tree'
import { visible } from '../document/model'
import { describeGate } from './text'

const MAX_DETAILS = 30

type Annotated = Omit<GateGap, 'rule'> & Partial<Pick<Occurrence, 'details' | 'moves' | 'acceptance'>>

export interface AnnotationOptions {
  allowIncomplete?: boolean
  /** For each repo of the pull request: its folder below the git top level, or ''. Others get no file and line. */
  prefixes: ReadonlyMap<string, string>
}

/**
 * Workflow commands for GitHub Actions, and then the text for the log.
 * https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-commands
 */
export function gateAnnotations(result: GateResult, { allowIncomplete = false, prefixes }: AnnotationOptions): string {
  const annotate = (level: 'error' | 'warning', title: string, remarks: Annotated[]): string[] =>
    [...groupBy(remarks, ({ message, place, details }) => JSON.stringify([message, place, details])).values()].map(
      (same) => {
        const { place } = required(same[0])
        const prefix = place ? prefixes.get(place.repo) : undefined
        const where =
          place && prefix !== undefined
            ? [`file=${escapeProperty(childPath(prefix || ROOT, place.file))}`, `line=${place.line}`]
            : []
        return `::${level} ${[...where, `title=${escapeProperty(`tfleet: ${title}`)}`].join(',')}::${escapeData(bodyOf(same))}\n`
      },
    )
  const text = describeGate(result, { allowIncomplete })
  // The text quotes names from the pull request, and the runner would obey a command in them.
  const token = digest(text)
  return [
    ...[...result.occurrences].flatMap(([condition, found]) => annotate('error', condition, found)),
    ...annotate(allowIncomplete ? 'warning' : 'error', 'not judged', [...result.gaps.values()].flat()),
    ...annotate('warning', 'warning', result.warnings),
    `::stop-commands::${token}\n${text}::${token}::\n`,
  ].join('')
}

function bodyOf(same: Annotated[]): string {
  const { message, remedy, details = [], moves = [], acceptance } = required(same[0])
  const stacks = listOf(unique(same.flatMap(({ stack }) => stack ?? [])))
  const lines = [
    `${stacks && `${stacks}: `}${message} ${remedy}`.trim(),
    ...details.slice(0, MAX_DETAILS).map((detail) => `- ${detail}`),
    ...(details.length > MAX_DETAILS ? ['The log lists the rest.'] : []),
    ...moves
      .slice(0, MAX_DETAILS)
      .flatMap(({ module, block }) => [`If it is one, add to ${module || 'the root module'}:`, ...block.split('\n')]),
    ...(acceptance?.flags.length ? ['The log says how to accept the loss.'] : []),
  ]
  return lines.map(visible).join('\n')
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent)
}

function escapeProperty(text: string): string {
  return text.replace(/[%\r\n:,]/g, encodeURIComponent)
}
