import { refusalsIn, type StackFacts } from '@/lib/analysis'
import { cached } from '@/lib/common/collections'
import type { Place } from '@/lib/fleet/model'
import type { Action } from '@/lib/planner'
import { lowerBoundOf } from '@/lib/terraform/constraint'
import { baseName } from '@/lib/terraform/file-tree'
import { isModuleFile, parseFile } from '@/lib/terraform/module/files'
import { compareVersions } from '@/lib/terraform/version'
import { type Change, OWN_PIN, type StackToPatch } from './change'
import type { Checkout } from './checkout'
import { ownUnitFile, quotedSetting } from './settings'
import type { SourceFile } from './source-file'
import { refuse } from './unsafe-edit'

type ConstraintAction = Extract<Action, { kind: 'constraint' }>

interface Sharers {
  /** Those that have no other pin than this constraint. */
  pinned: StackFacts[]
  oldestVersion: string | undefined
}

const sharersByList = new WeakMap<readonly StackFacts[], Sharers>()

/** A saved plan's line numbers may be weeks old, so the constraints are looked up in today's code. */
export function constraintChanges(subject: StackToPatch, action: ConstraintAction, all: readonly Action[]): Change[] {
  const code = subject.facts.codeFor(subject.to.tool)
  const isInFile = ({ evidence }: Pick<Action, 'evidence'>): boolean => evidence?.file === action.evidence?.file
  const refusals = (code ? refusalsIn(code, subject.to) : []).filter(
    (refusal) => !refusal.use && isInFile(refusal) && refusal.isTerragrunts === (action.setting !== 'required_version'),
  )
  const belongsToAnother = (text: string): boolean =>
    text !== action.from && all.some((other) => other.kind === 'constraint' && isInFile(other) && other.from === text)
  return refusals
    .filter(({ text }) => !belongsToAnother(text))
    .map(({ evidence }) => constraintChange(subject, action, evidence))
}

function constraintChange(subject: StackToPatch, { setting, to: wanted }: ConstraintAction, place: Place): Change {
  const { checkout } = subject
  const file = checkout.open(place.file)
  const unit = setting === 'terraform_version_constraint' ? ownUnitFile(subject) : null
  if (unit && unit !== file) return { splices: [unit.append(`\n${setting} = "${wanted}"\n`)] }

  const users = checkout.stacksUsing(place)
  const { pinned, oldestVersion } = sharersOf(checkout, place)
  const [floor] = [lowerBoundOf(wanted) ?? [], oldestVersion ?? []].flat().sort(compareVersions)
  // A line that other stacks load must go on admitting them all.
  const text = users.length > 1 ? `>= ${floor}` : wanted
  const splice =
    file.replaceMatch(quotedSetting(setting), file.startOf(place.line), endOfItem(file, place.line), () => text) ??
    refuse(`\`${setting}\` in \`${place.file}\` is not written as plain text.`)
  if (users.length <= 1) return { splices: [splice] }
  const explain = (names: string): string =>
    `\`${setting}\` in \`${place.file}\` is the only pin of ${names}. Pin that version in a \`.terraform-version\` first.`
  return {
    splices: [splice],
    needs: [{ stacks: pinned, claim: OWN_PIN, explain }],
    warnings: [`\`${setting}\` in \`${file.path}\` becomes "${text}" for all the stacks that load that file.`],
  }
}

function sharersOf(checkout: Checkout, place: Place): Sharers {
  const users = checkout.stacksUsing(place)
  return cached(sharersByList, users, () => ({
    pinned: users.filter(({ stack }) => {
      const pin = stack.code?.pin
      return pin?.kind === 'constraint' && pin.version && checkout.keyOf(pin) === checkout.keyOf(place)
    }),
    oldestVersion: users.flatMap(({ versions }) => versions.effective?.version ?? []).sort(compareVersions)[0],
  }))
}

/** A generated constraint is known by the line of its `generate` block, and stands somewhere inside that. */
function endOfItem(file: SourceFile, line: number): number {
  if (isModuleFile(baseName(file.path))) return file.startOf(line + 1)
  const { blocks, attributes } = parseFile(file.path, { text: file.text }).body
  const later = [...blocks, ...attributes].map((item) => item.line).filter((start) => start > line)
  return file.startOf(Math.min(...later))
}
