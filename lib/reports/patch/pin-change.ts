import { uniqueBy } from '@/lib/common/collections'
import type { Profile } from '@/lib/readiness/profile'
import { ancestry, parentPath } from '@/lib/terraform/file-tree'
import type { Pin } from '@/lib/terraform/pins/pin'
import { formatRelease, toolName } from '@/lib/terraform/version'
import { rewriteAtlantisPin } from './atlantis-pin'
import { type Change, type Need, NO_CHANGE, OWN_PIN, refuse, type Subject } from './change'
import { type Checkout, homeOf } from './checkout'
import { overridePin, rewritePin } from './pin-files'
import { ownUnitFile, quotedSetting } from './settings'

/** A pin file that a stack sees, and the folder that it counts for. */
interface VisiblePin {
  pin: Pin
  folder: string
}

export function pinChange(subject: Subject): Change {
  const { profile, code, to } = subject
  if (profile.versions.pinned === to && code.pin?.kind !== 'config') return NO_CHANGE
  if (code.pin?.kind === 'terraform-binary') return binaryChange(subject, code.pin)
  const change = code.pin?.kind === 'atlantis' ? atlantisChange(subject, code.pin) : fileChange(subject)
  if (code.kind !== 'terragrunt' || profile.versions.tool === to.tool) return change
  const advice = `No pin tells Terragrunt which tool to run. Point \`terraform_binary\` or \`TG_TF_PATH\` at ${toolName(to.tool)}.`
  return { ...change, warnings: [...(change.warnings ?? []), advice] }
}

/** mise reads `.tool-versions` too. */
function managerOf({ kind }: Pin): string {
  return kind === 'mise' ? 'tool-versions' : kind
}

/** For each version manager, the pin that it would find from a folder. */
function visiblePins(checkout: Checkout, home: string, profile: Profile): VisiblePin[] {
  const all = ancestry(home).flatMap((folder) => checkout.pinsIn(folder).pins.map((pin) => ({ pin, folder })))
  const ofItsTool = all.filter(({ pin }) => pin.tool === (profile.versions.tool ?? 'terraform'))
  return uniqueBy(ofItsTool, ({ pin }) => managerOf(pin))
}

/** Every manager's pin moves, or they would disagree afterwards. */
function fileChange({ profile, code, to, checkout }: Subject): Change {
  const home = homeOf(code)
  if (checkout.tree.kind(home) !== 'directory') refuse(`The folder \`${home}\` is not in the repo.`)
  const [problem] = checkout.pinsIn(home).problems
  if (problem) refuse(`\`${problem.file}\` cannot be edited: ${problem.message}.`)
  const visible = visiblePins(checkout, home, profile)
  const splices = visible.flatMap(({ pin, folder }) =>
    folder === home ? rewritePin(checkout, pin, to) : overridePin(checkout, home, pin, to),
  )
  const managers = visible.length > 0 ? visible.map(({ pin }) => managerOf(pin)) : ['version-file']

  const isShielded = (other: Profile, otherHome: string): boolean => {
    if (other.stack.code?.pin?.kind === 'terraform-binary') return true
    const between = ancestry(otherHome).slice(0, -ancestry(home).length)
    const nearer = between.flatMap((folder) => checkout.pinsIn(folder).pins).map(managerOf)
    return managers.every((manager) => nearer.includes(manager))
  }
  const [beside, below]: [Profile[], Profile[]] = [[], []]
  for (const other of checkout.stacksUnder(home)) {
    const otherHome = other.stack.code ? homeOf(other.stack.code) : home
    if (other.versions.pinned !== to && !isShielded(other, otherHome)) (otherHome === home ? beside : below).push(other)
  }
  const linked = visible
    .filter(({ folder }) => folder === home)
    .flatMap(({ pin }) => checkout.stacksUsing(pin))
    .filter((other) => !checkout.stacksUnder(home).includes(other))

  const claim = `pin ${home} ${formatRelease(to)}`
  const needs: Need[] = [
    {
      stacks: beside,
      claim,
      explain: (names) => `A pin in \`${home}\` would also move ${names}. Move them together, or pin each in CI.`,
    },
    {
      stacks: [...below, ...linked],
      claim: OWN_PIN,
      explain: (names) => `A pin in \`${home}\` would also move ${names}. Give each a pin of its own first.`,
    },
  ]
  return {
    splices: visible.length > 0 ? splices : [overridePin(checkout, home, null, to)],
    claims: [claim, OWN_PIN],
    needs,
  }
}

function sharedLine({ to, checkout }: Subject, pin: Pin): Pick<Change, 'claims' | 'needs'> {
  const claim = `pin ${checkout.keyOf(pin)} ${formatRelease(to)}`
  const explain = (names: string): string => `Line ${pin.line} of \`${pin.file}\` also pins ${names}.`
  return { claims: [claim], needs: [{ stacks: checkout.stacksUsing(pin), claim, explain }] }
}

function atlantisChange(subject: Subject, pin: Pin): Change {
  const { profile, code, to, checkout } = subject
  const change = { splices: rewriteAtlantisPin(checkout.open(pin.file), pin, to), ...sharedLine(subject, pin) }
  const [rival] = visiblePins(checkout, homeOf(code), profile)
  if (!rival) return change
  if (checkout.stacksUnder(homeOf(code)).length > 1) {
    const warning = `Only its Atlantis project is changed, as other stacks use \`${rival.pin.file}\` too. The two now disagree.`
    return { ...change, warnings: [warning] }
  }
  const files = fileChange(subject)
  return {
    splices: [...change.splices, ...files.splices],
    claims: [change.claims ?? [], files.claims ?? []].flat(),
    needs: [change.needs ?? [], files.needs ?? []].flat(),
  }
}

/** A binary with the version in its name, such as `/opt/terraform-1.5.7`. */
function binaryChange(subject: Subject, pin: Pin): Change {
  const { code, to, checkout } = subject
  const old = pin.version
  const splice =
    old && (pin.tool ?? to.tool) === to.tool
      ? checkout
          .open(pin.file)
          .replaceInLine(pin.line, quotedSetting('terraform_binary'), (text) => text.replaceAll(old, to.version))
      : null
  if (!splice) return refuse(`tfleet cannot tell what \`terraform_binary\` in \`${pin.file}\` should become.`)
  const warnings = [`\`terraform_binary\` now names \`${splice.text}\`, which must be installed where it runs.`]
  const unit = parentPath(pin.file) === code.path ? null : ownUnitFile(subject)
  return unit
    ? { splices: [unit.append(`\nterraform_binary = "${splice.text}"\n`)], claims: [OWN_PIN], warnings }
    : { splices: [splice], ...sharedLine(subject, pin), warnings }
}
