import { posix } from 'node:path'
import { unique, uniqueBy } from '@/lib/common/collections'
import { Budget } from '@/lib/hcl/scope'
import { ancestry, baseName, childPath, type FileTree, parentPath } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import type { MissingInput } from '../causes'
import { fitsFolder } from '../code/backend-file-fit'
import { filesNamedBy, isS3Setting } from '../code/backend-files'
import type { Tracer } from '../code/trace'
import { environmentsIn, isEnvironment, namedIn, namesOtherEnvironment, withoutLookalikes } from '../environment-names'
import { type Assignments, assignmentsAt, filesPassedWith, valuesAssigned } from './assignments'
import { distinguishingNames, isSampleFile, looksSecret, REGION } from './names'
import type { FoundValue, FoundVarFile } from './types'
import { isBaseFile, isVarFile, readVarFile, type VarFile, varFilesAt, varFilesSetting } from './var-files'

/** Inputs whose value a folder's name can give, and the names that qualify. */
const NAMED_BY_FOLDER: [input: RegExp, fits: (folder: string) => boolean][] = [
  [/(^|_)(env|environment|stage|tier)(_name)?$/i, isEnvironment],
  [/(^|_)region$/i, (folder) => REGION.exec(folder)?.[0] === folder],
]

/** The stack that lacks an input. */
export interface Asker {
  directory: string
  variant: string | null
}

/** Looks through a repo for what could supply an input. More than one answer means one for each environment. */
export class Candidates {
  private readonly tree: FileTree
  private readonly varFilesAbove: (folder: string) => VarFile[]
  private readonly assignmentsAt: (folder: string) => Assignments[]

  constructor(tree: FileTree, tracer: Tracer) {
    this.tree = tree
    this.varFilesAbove = tracer.memoise((folder) => varFilesAt(tree, folder, false))
    this.assignmentsAt = tracer.memoise((folder) => assignmentsAt(tree, folder))
  }

  varFiles(name: string, asker: Asker): FoundVarFile[] {
    const { directory } = asker
    const filesAt = (folder: string): VarFile[] =>
      folder === directory ? varFilesAt(this.tree, folder, true) : this.varFilesAbove(folder)
    const passed = this.passedByScripts('-var-file', directory).filter(({ names }) => names.includes(name))
    const groups = varFilesSetting(name, directory, this.tree, filesAt)
    const isReal = ({ files }: { files: VarFile[] }): boolean => !files.some(({ file }) => isSampleFile(file))
    const inOrder = [
      ...groups.filter(isReal),
      { below: directory, files: passed },
      ...groups.filter((group) => !isReal(group)),
    ]
    for (const { below, files } of inOrder) {
      const label = ({ file }: VarFile): string => posix.relative(`/${below}`, `/${file}`)
      const specific = narrow(
        files.filter(({ file }) => !isBaseFile(file)),
        label,
        asker,
      )
      const chosen = specific.length > 0 ? specific : files.filter(({ file }) => isBaseFile(file)).slice(0, 1)
      const isShared =
        below !== directory &&
        filesAt(below).filter(({ file, names }) => isVarFile(file) && names.includes(name)).length === 1
      if (chosen.length > 0)
        return chosen.map(({ file, names }) => ({ file, shared: isShared ? { below, names } : null }))
    }
    return []
  }

  /** Files with a backend's settings that lie where a scan does not look for them by itself. */
  backendFiles(setting: string, asker: Asker): string[] {
    const { directory } = asker
    const near = ancestry(directory).slice(1).map(this.varFilesAbove)
    const passed = this.passedByScripts('-backend-config', directory)
    for (const files of [passed, ...near]) {
      const usable = files
        .filter(({ file, names }) => names.includes(setting) && names.every(isS3Setting) && !isSampleFile(file))
        // A script may well pass one folder's file to all the others, unless it has a key.
        .filter(({ file, names }) => (files === passed && !names.includes('key')) || this.fits(file, directory))
      const chosen = narrow(usable, ({ file }) => posix.relative(`/${directory}`, `/${file}`), asker)
      if (chosen.length > 0) return chosen.map(({ file }) => file)
    }
    return []
  }

  private fits(file: string, directory: string): boolean {
    return fitsFolder(this.tree, file, readSettingsFile(this.tree, file, new Budget()), directory)
  }

  /** Of the files that scripts name, those that lie nearest to the folder. */
  private passedByScripts(option: '-var-file' | '-backend-config', directory: string): VarFile[] {
    const folders = ancestry(directory)
    const globs = unique(folders.flatMap((folder) => filesPassedWith(option, this.assignmentsAt(folder))))
    const files = unique(folders.flatMap((folder) => filesNamedBy(this.tree, globs, '', folder)))
    const nearest = folders.find((folder) => files.some((file) => ancestry(file).includes(folder))) ?? ''
    // A glob also finds the files that lie beside other stacks' code.
    const isAnothers = (file: string): boolean =>
      !folders.includes(parentPath(file)) && this.tree.files(parentPath(file)).some(isModuleFile)
    return files
      .filter((file) => ancestry(file).includes(nearest) && !isAnothers(file))
      .flatMap((file) => readVarFile(this.tree, file))
  }

  /** Values that scripts, CI files and env files assign. Those of the nearest folder that has any count. */
  assigned(input: MissingInput, { directory }: Asker): FoundValue[] {
    for (const folder of ancestry(directory)) {
      const found = valuesAssigned(input, this.assignmentsAt(folder))
      // One key serves one folder.
      const isOwn = ({ value }: { value: string }): boolean =>
        input.setting !== 'backend' ||
        input.name !== 'key' ||
        folder === directory ||
        namedIn(value, [baseName(directory)]).length > 0
      if (found.some(isOwn)) return found.filter(isOwn).map(({ value, file }) => ({ ...input, value, origin: file }))
    }
    return []
  }

  /** Those of the values that suit the stack. Its own folders' names outrank values that are meant for other folders. */
  choose(input: MissingInput, values: FoundValue[], asker: Asker, mayGuess: boolean): FoundValue[] {
    if (looksSecret(input.name)) return []
    const { directory, variant } = asker
    const ownNames = [variant ?? [], directory.split('/').toReversed()].flat()
    const exact = ownNames.flatMap((name) => values.filter(({ value }) => value === name))
    if (exact.length > 0) return exact.slice(0, 1)

    const ofOwnName = (value: string): FoundValue[] => [
      {
        ...input,
        value,
        origin: value === variant ? 'the name of the variant' : 'the name of the folder',
        isGuess: true,
      },
    ]
    const suiting = narrow(
      values,
      ({ value }) => value,
      asker,
      ({ origin }) => baseName(origin),
    )
    const isOwnEnvironment = suiting.some(({ value }) => namedIn(ownNames.join(' '), [value]).length > 0)
    const besideNamed = ancestry(directory).find(
      (folder) =>
        folder !== '.' &&
        values.some(
          ({ value }) => !value.includes('/') && this.tree.kind(childPath(parentPath(folder), value)) === 'directory',
        ),
    )
    if (besideNamed && !isOwnEnvironment && values.some(({ value }) => isEnvironment(value)))
      return ofOwnName(baseName(besideNamed))
    if (suiting.length > 0 || !mayGuess) return uniqueBy(suiting, ({ value }) => value)
    const fits = NAMED_BY_FOLDER.find(([pattern]) => pattern.test(input.name))?.[1]
    // A backend file or a workspace is mostly named after its environment, whatever that is called.
    const ofVariant =
      fits === isEnvironment && variant !== DEFAULT_WORKSPACE && variant && !variant.includes('.') ? variant : undefined
    const name = ofVariant ?? (fits && ownNames.find(fits))
    return name ? ofOwnName(name) : []
  }
}

/** Drops what is meant for another environment, and keeps only what is meant for the stack's own, if anything is. */
function narrow<Item>(
  items: Item[],
  labelOf: (item: Item) => string,
  { directory, variant }: Asker,
  originOf: (item: Item) => string = () => '',
): Item[] {
  const own =
    variant !== null && environmentsIn(variant).length > 0
      ? variant
      : `${withoutLookalikes(directory)} ${variant ?? ''}`
  const meaningOf = (item: Item): string => (environmentsIn(labelOf(item)).length > 0 ? labelOf(item) : originOf(item))
  const labels = unique(items.map(labelOf))
  const names = labels.length > 1 ? distinguishingNames(labels) : []
  const nameOf = (item: Item): string => names[labels.indexOf(labelOf(item))] ?? ''
  const possible = items.filter((item) => !namesOtherEnvironment(meaningOf(item), own))
  for (const text of [variant ?? '', withoutLookalikes(directory)]) {
    const named = namedIn(text, unique(possible.map(nameOf)).filter(Boolean))
    if (named.length > 0) return possible.filter((item) => named.includes(nameOf(item)))
  }
  const inEnvironment = possible.filter((item) => environmentsIn(meaningOf(item)).length > 0)
  if (environmentsIn(own).length > 0) return inEnvironment.length > 0 ? inEnvironment : possible
  // A stack that is called `tools` does not take `prod.tfvars`.
  return variant === null ? possible : possible.filter((item) => !inEnvironment.includes(item))
}
