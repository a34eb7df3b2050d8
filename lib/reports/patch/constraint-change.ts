import { refusalsIn } from '@/lib/analysis'
import type { Place } from '@/lib/fleet/model'
import type { Action } from '@/lib/planner'
import { lowerBoundOf, pinnedBy } from '@/lib/terraform/constraint'
import { ancestry, baseName, parentPath } from '@/lib/terraform/file-tree'
import { constraintSpanning, upgradeConstraint } from '@/lib/terraform/upgrade-constraint'
import { toolName } from '@/lib/terraform/version'
import type { Change, StackToPatch } from './change'
import { homeOf, namesOf } from './checkout'
import { endOfItem, ownUnitFile, quotedSetting } from './settings'
import type { Splice } from './source-file'
import { refuse } from './unsafe-edit'

type ConstraintAction = Extract<Action, { kind: 'constraint' }>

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
    .map(({ text, evidence }) => constraintChange(subject, action.setting, text, evidence))
}

function constraintChange(subject: StackToPatch, setting: string, old: string, place: Place): Change {
  const { to, checkout } = subject
  const file = checkout.open(place.file)
  const edit = (text: string): Splice | null =>
    file.replaceMatch(quotedSetting(setting), file.startOf(place.line), endOfItem(file, place.line), () => text)
  const notPlain = (): never => refuse(`\`${setting}\` in \`${place.file}\` is not written as plain text.`)
  const wanted = upgradeConstraint(old, to.version)
  const staying = checkout.staying(checkout.stacksUsing(place), to)
  if (staying.length === 0) {
    const splice = edit(wanted) ?? sourceOfGenerated(subject, old, place) ?? notPlain()
    return { splices: [splice], byHand: installedElsewhere(subject, place) }
  }

  const unit = setting === 'terraform_version_constraint' ? ownUnitFile(subject) : null
  if (unit && unit !== file) return { splices: [unit.append(`\n${setting} = "${wanted}"\n`)] }
  const { pinned, versions } = checkout.usersOfConstraint(place)
  if (pinned.length > 0)
    refuse(
      `\`${setting}\` in \`${place.file}\` chooses the version of ${namesOf(pinned)}, and ${namesOf(staying)} cannot be upgraded now. Pin each stack in another way first.`,
    )
  // A line that other stacks load must go on admitting them all.
  const text = constraintSpanning([lowerBoundOf(old) ?? [], versions, to.version].flat())
  return {
    splices: [edit(text) ?? notPlain()],
    warnings: [`\`${setting}\` in \`${file.path}\` becomes "${text}" for all the stacks that load that file.`],
  }
}

/** An exact constraint only checks the binary, where a job installs one that the repo does not name. */
function installedElsewhere({ code, to, checkout }: StackToPatch, place: Place): string[] {
  const isPin = code.pin?.kind === 'constraint' && checkout.keyOf(code.pin) === checkout.keyOf(place)
  const unseen = isPin ? checkout.ciOf(code).pins.find(({ version, spec }) => !version && !spec) : undefined
  return unseen
    ? [`Set ${toolName(to.tool)} ${to.version} where \`${unseen.file}:${unseen.line}\` gets its version from.`]
    : []
}

/** Where a `generate` block gets its constraint from: a template that it names, or a local in a parent's file. */
function sourceOfGenerated({ code, to, checkout }: StackToPatch, old: string, place: Place): Splice | null {
  const block = checkout.open(place.file).text
  const folders = [...ancestry(homeOf(code)), parentPath(place.file)]
  const version = pinnedBy(old) ?? lowerBoundOf(old)
  const found = checkout.versionTexts.filter(({ file, text, isConstraint, program }) => {
    if (isConstraint) return text === old && file !== place.file && block.includes(baseName(file))
    return (
      text === version &&
      program !== 'terragrunt' &&
      /\.(hcl|ya?ml|json)$/.test(file) &&
      folders.includes(parentPath(file))
    )
  })
  const [only] = found
  if (!only || found.length > 1 || checkout.staying(checkout.stacksUnder(parentPath(only.file)), to).length > 0)
    return null
  const upgraded = upgradeConstraint(old, to.version)
  const text = only.isConstraint ? upgraded : (lowerBoundOf(upgraded) ?? to.version)
  return checkout.open(only.file).replace(only.start, only.start + only.text.length, text)
}
