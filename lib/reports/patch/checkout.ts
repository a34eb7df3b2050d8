import type { StackFacts } from '@/lib/analysis'
import { choiceFor, Ci } from '@/lib/ci/read-ci'
import { append, cached, unique, uniqueBy } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { Place, StackCode } from '@/lib/fleet/model'
import { ancestry, type FileTree, parentPath, ROOT } from '@/lib/terraform/file-tree'
import type { CiChoice } from '@/lib/terraform/pins/choose-pin'
import { managerOf, type Pin, pinFrom, type PinKind } from '@/lib/terraform/pins/pin'
import { type DirectoryPins, readPinFiles } from '@/lib/terraform/pins/pin-files'
import { compareVersions, type Release } from '@/lib/terraform/version'
import { ProviderConstraintUsers } from './provider-constraint-users'
import { SourceFile } from './source-file'
import { refuse } from './unsafe-edit'
import { type VersionText, versionTextsIn } from './version-texts'

const PIN_FILE_KINDS: readonly PinKind[] = ['version-file', 'tool-versions', 'mise', 'tfswitch']

export interface RepoFiles {
  tree: FileTree
  /** The scanned folder's path under the git top level; '' at the top. */
  prefix: string
  /** The globs of tfleet.yaml. No line in those folders is changed for repeating a version. */
  exclude?: readonly string[]
}

/** A pin file that a stack sees, and the folder that it counts for. */
export interface VisiblePin {
  pin: Pin
  folder: string
}

/** Of the stacks that load a constraint: those whose version it chooses, and the oldest and newest version of all. */
interface ConstraintUsers {
  pinned: StackFacts[]
  versions: string[]
}

export function namesOf(stacks: readonly StackFacts[]): string {
  return listOf(
    stacks.map(({ name }) => `\`${name}\``),
    3,
  )
}

/** The folder whose pin files a stack has for its own. A generated unit's folder is not in the repo. */
export function homeOf({ path, declaredAt }: StackCode): string {
  return declaredAt ? parentPath(declaredAt.file) : path
}

/** One live repo: its files, and which of its stacks an edit of each would reach. */
export class Checkout {
  readonly tree: FileTree
  readonly prefix: string
  readonly providerConstraints: ProviderConstraintUsers
  private readonly files = new Map<string, SourceFile>()
  private readonly pins = new Map<string, DirectoryPins>()
  private readonly stacksByAncestor = new Map<string, StackFacts[]>()
  private readonly stacksByPlace = new Map<string, StackFacts[]>()
  private readonly readersByPin = new Map<Pin, StackFacts[]>()
  private readonly usersByConstraint = new Map<string, ConstraintUsers>()
  private readonly projectsByVersion = new Map<string, StackFacts[]>()
  private readonly exclude: readonly string[]
  private destinations: ReadonlyMap<string, Release> = new Map()
  private stayers = new Map<readonly StackFacts[], Map<Release, StackFacts[]>>()
  private ci: Ci | undefined
  private texts: VersionText[] | undefined
  private pinFileInUse: Pin | null | undefined

  constructor({ tree, prefix, exclude = [] }: RepoFiles, stackFacts: readonly StackFacts[]) {
    this.exclude = exclude
    this.tree = tree
    this.prefix = prefix
    this.providerConstraints = new ProviderConstraintUsers(stackFacts)
    for (const facts of stackFacts) {
      const { code } = facts.stack
      if (!code) continue
      for (const folder of ancestry(homeOf(code))) append(this.stacksByAncestor, folder, facts)
      for (const key of unique(placesOf(facts).map((place) => this.keyOf(place))))
        append(this.stacksByPlace, key, facts)
    }
  }

  /** The stacks that the patch upgrades, by id. */
  get upgrading(): ReadonlyMap<string, Release> {
    return this.destinations
  }

  set upgrading(destinations: ReadonlyMap<string, Release>) {
    this.destinations = destinations
    this.stayers = new Map()
  }

  /** Those that will not be on this release after the patch. Thousands of stacks can ask about one list. */
  staying(stacks: readonly StackFacts[], to: Release): StackFacts[] {
    return cached(
      cached(this.stayers, stacks, () => new Map()),
      to,
      () => stacks.filter(({ id, versions }) => (this.destinations.get(id) ?? versions.pinned) !== to),
    )
  }

  /** Refuses the edit of a line that also pins a stack which stays. */
  requireAllUpgrade(place: Place, to: Release): void {
    const staying = this.staying(this.stacksUsing(place), to)
    if (staying.length > 0) refuse(`Line ${place.line} of \`${place.file}\` also pins ${namesOf(staying)}.`)
  }

  get versionTexts(): readonly VersionText[] {
    return (this.texts ??= versionTextsIn(this.tree, this.exclude))
  }

  ciOf({ path, workspace, backendFile }: StackCode): CiChoice {
    this.ci ??= new Ci(this.tree)
    return choiceFor(this.ci.of(path), workspace, backendFile)
  }

  /** For each version manager, the pin that it would find from the stack's folder. */
  pinsSeenBy({ stack: { code }, versions }: StackFacts): VisiblePin[] {
    const all = (code ? ancestry(homeOf(code)) : []).flatMap((folder) =>
      this.pinsIn(folder).pins.map((pin) => ({ pin, folder })),
    )
    const ofItsTool = all.filter(({ pin }) => pin.tool === (versions.tool ?? 'terraform'))
    return uniqueBy(ofItsTool, ({ pin }) => managerOf(pin.kind))
  }

  /** The stacks for which a version manager finds this pin, or a link to it. */
  stacksReading({ pin, folder }: VisiblePin): readonly StackFacts[] {
    return cached(this.readersByPin, pin, () => {
      const key = this.keyOf(pin)
      const below = unique([folder, parentPath(this.realPath(pin.file))]).flatMap((each) => this.stacksUnder(each))
      const reads = (facts: StackFacts): boolean =>
        facts.stack.code?.pin?.kind !== 'terraform-binary' &&
        this.pinsSeenBy(facts).some((seen) => this.keyOf(seen.pin) === key)
      return unique([...below.filter(reads), ...this.stacksUsing(pin)])
    })
  }

  /** A pin file of the kind that would be read, if the stack had one: its job uses a version manager, or other stacks do. */
  pinFileReadFor(code: StackCode): Pin | null {
    const { pins, reads, computed } = this.ciOf(code)
    if (pins.length > 0 || computed || code.pin?.kind === 'config') return null
    const ofStacks = (): Pin[] => this.stacksUnder(ROOT).flatMap(({ stack }) => stack.code?.pin ?? [])
    if (this.pinFileInUse === undefined)
      this.pinFileInUse = ofStacks().find(({ kind }) => PIN_FILE_KINDS.includes(kind)) ?? null
    return this.pinFileInUse ?? (reads ? pinFrom('version-file', null, '', '.terraform-version', 1) : null)
  }

  /** The stacks whose Atlantis project has this version. */
  projectsOn(version: string): readonly StackFacts[] {
    return cached(this.projectsByVersion, version, () =>
      this.stacksUnder(ROOT).filter(
        ({ stack: { code } }) => code?.pin?.kind === 'atlantis' && code.pin.version === version,
      ),
    )
  }

  usersOfConstraint(place: Place): ConstraintUsers {
    return cached(this.usersByConstraint, this.keyOf(place), () => {
      const users = this.stacksUsing(place)
      const versions = users.flatMap((facts) => facts.versions.effective?.version ?? []).sort(compareVersions)
      const isChosenByIt = ({ stack: { code } }: StackFacts): boolean =>
        code?.pin?.kind === 'constraint' &&
        !!(code.pin.version ?? code.pin.resolvedBy) &&
        this.keyOf(code.pin) === this.keyOf(place)
      return { pinned: users.filter(isChosenByIt), versions: [...versions.slice(0, 1), ...versions.slice(-1)] }
    })
  }

  /** The file that a path leads to, through any links. */
  open(path: string): SourceFile {
    const real = this.realPath(path)
    return cached(this.files, real, () => {
      if (this.tree.kind(real) === null) return new SourceFile(real, null)
      const content = this.tree.read(real)
      if (content.text === undefined) return refuse(`\`${path}\` cannot be edited: ${content.problem}.`)
      // Decoding has replaced its other bytes, so a diff would not match them.
      if (content.text.includes('\uFFFD')) refuse(`\`${path}\` is not UTF-8 text. Save it as UTF-8.`)
      return new SourceFile(real, content)
    })
  }

  realPath(path: string): string {
    return this.tree.realPath?.(path) ?? path
  }

  pinsIn(folder: string): DirectoryPins {
    return cached(this.pins, folder, () => readPinFiles(this.tree, folder))
  }

  /** The stacks in a folder and in all those below it. */
  stacksUnder(folder: string): readonly StackFacts[] {
    return this.stacksByAncestor.get(folder) ?? []
  }

  /** The stacks that take a pin, a constraint or a module source from this line. */
  stacksUsing(place: Place): readonly StackFacts[] {
    return this.stacksByPlace.get(this.keyOf(place)) ?? []
  }

  keyOf({ file, line }: Place): string {
    return `${this.realPath(file)}:${line}`
  }
}

function placesOf({ stack, code }: StackFacts): Place[] {
  const { pin, pinConflicts = [], unitConstraint, atlantisProject, binarySetting } = stack.code ?? {}
  return [
    ...[pin, pin?.jobPin, ...pinConflicts].flatMap((one) => (one && !one.module ? (one.lines ?? one) : [])),
    ...[unitConstraint, atlantisProject, binarySetting].flatMap((place) => place ?? []),
    ...(code?.all('constraints') ?? []).flatMap(({ evidence }) => (evidence.module ? [] : evidence)),
    ...(code?.uses ?? []).map(({ evidence }) => evidence),
  ]
}
