import { parse as parseToml, TomlError } from 'smol-toml'
import { pastingHint, savingFault } from '@/lib/common/text'
import { childPath, type FileContent, type FileTree } from '../file-tree'
import { fieldOf } from '../state/remote-state'
import type { Tool } from '../version'
import { managerOf, type Pin, pinFrom, type PinKind, type PinProblem } from './pin'

export interface DirectoryPins {
  pins: Pin[]
  problems: (PinProblem & { kind: PinKind })[]
  /** Broken files further up that a nearer file of the same version manager hides. */
  hidden?: PinProblem[]
}

interface Selection {
  tool: Tool
  text: string
}

interface PinFormat {
  path: string
  kind: PinKind
  read(text: string): Selection[]
}

/** The first outranks the rest, as in mise's src/config/mod.rs. */
const MISE_FILES = [
  '.mise.local.toml',
  'mise.local.toml',
  '.rtx.local.toml',
  'mise/config.local.toml',
  '.mise/config.local.toml',
  '.config/mise.local.toml',
  '.config/mise/mise.local.toml',
  '.config/mise/config.local.toml',
  '.mise.toml',
  'mise.toml',
  '.rtx.toml',
  'mise/config.toml',
  '.mise/config.toml',
  '.config/mise.toml',
  '.config/mise/mise.toml',
  '.config/mise/config.toml',
]
/** mise loads every file in here in the order of their names, and all those above outrank them. */
const MISE_FRAGMENTS = '.config/mise/conf.d'
const PLAUSIBLE_SPEC =
  /^(v?\d[\w.+-]*|(min-required|latest|latest-allowed|latest-stable|latest-pre|lts|system)|(latest|prefix|ref|path|sub-[\d.]+):.+|[~<>=!].*)$/

/** In order of precedence within one folder. */
const FORMATS: PinFormat[] = [
  { path: '.terraform-version', kind: 'version-file', read: (text) => firstLine('terraform', text) },
  { path: '.opentofu-version', kind: 'version-file', read: (text) => firstLine('opentofu', text) },
  ...MISE_FILES.map((path): PinFormat => ({ path, kind: 'mise', read: readMise })),
  { path: '.tool-versions', kind: 'tool-versions', read: readToolVersions },
  { path: '.tfswitchrc', kind: 'tfswitch', read: (text) => firstLine('terraform', text) },
]

function meaningfulLines(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.replace(/#.*/, '').trim())
    .filter(Boolean)
}

function firstLine(tool: Tool, text: string): Selection[] {
  return [{ tool, text: meaningfulLines(text)[0] ?? '' }]
}

/** Also takes mise's backend names, such as `aqua:hashicorp/terraform`. */
function toolNamed(name: string): Tool | null {
  const last = name.split(/[:/]/).at(-1)
  if (last === 'terraform') return 'terraform'
  return last === 'opentofu' || last === 'tofu' ? 'opentofu' : null
}

function readToolVersions(text: string): Selection[] {
  return meaningfulLines(text).flatMap((line) => {
    const [name = '', version = ''] = line.split(/\s+/)
    const tool = toolNamed(name)
    return tool ? [{ tool, text: version }] : []
  })
}

function readMise(text: string): Selection[] {
  return Object.entries(fieldOf(parseToml(text), 'tools') ?? {}).flatMap(([name, request]: [string, unknown]) => {
    const tool = toolNamed(name)
    const first: unknown = Array.isArray(request) ? request[0] : request
    return tool ? [{ tool, text: quoted(fieldOf(first, 'version') ?? first) }] : []
  })
}

/** TOML reads a bare 1.10 as the number 1.1, so only a string names a version. */
function quoted(value: unknown): string {
  return typeof value === 'string' ? value.trim() : ''
}

function lineOf(text: string, kind: PinKind, selection: Selection): number {
  const toolWord = selection.tool === 'opentofu' ? 'tofu' : 'terraform'
  const mentions = (line: string): boolean => line.replace(/#.*/, '').includes(selection.text)
  const lines = text.split('\n')
  const namesTool = new RegExp(`${toolWord}["'\\s=.]`)
  const withTool =
    kind === 'mise' || kind === 'tool-versions' ? lines.findIndex((line) => namesTool.test(line) && mentions(line)) : -1
  return Math.max(0, withTool >= 0 ? withTool : lines.findIndex(mentions)) + 1
}

export function readPinFiles(tree: FileTree, directory: string): DirectoryPins {
  const [files, directories] = [tree.files(directory), tree.directories(directory)]
  const found: DirectoryPins = { pins: [], problems: [] }
  const fragments = directories.includes('.config') ? miseFragments(tree, directory) : []
  const afterMise = FORMATS.findLastIndex(({ kind }) => kind === 'mise') + 1
  for (const format of fragments.length > 0 ? FORMATS.toSpliced(afterMise, 0, ...fragments) : FORMATS) {
    const slash = format.path.indexOf('/')
    if (slash < 0 ? !files.includes(format.path) : !directories.includes(format.path.slice(0, slash))) continue
    const file = childPath(directory, format.path)
    if (slash < 0 || tree.kind(file) === 'file') readPinFile(tree.read(file), file, format, found)
  }
  return found
}

function miseFragments(tree: FileTree, directory: string): PinFormat[] {
  const names = tree.files(childPath(directory, MISE_FRAGMENTS)).filter((name) => name.endsWith('.toml'))
  return names.toReversed().map((name) => ({ path: `${MISE_FRAGMENTS}/${name}`, kind: 'mise', read: readMise }))
}

/**
 * A broken file selects something too, so nothing further up stands in for it. One further up still counts if it is
 * another version manager's, since it may select something else.
 */
export function pinsOver(near: DirectoryPins, far: DirectoryPins): DirectoryPins {
  if (near.pins.length + near.problems.length === 0) return far
  const isHidden = ({ kind }: { kind: PinKind }): boolean =>
    near.pins.some((pin) => managerOf(pin.kind) === managerOf(kind))
  return {
    pins: near.problems.length > 0 ? near.pins : [...near.pins, ...far.pins],
    problems: [...near.problems, ...far.problems.filter((problem) => !isHidden(problem))],
    hidden: [...far.problems.filter(isHidden), ...(far.hidden ?? [])],
  }
}

/** The pins among files that lie in no tree, by their paths below one folder. */
export function readPinTexts(contents: ReadonlyMap<string, FileContent>): DirectoryPins {
  const found: DirectoryPins = { pins: [], problems: [] }
  for (const format of FORMATS) {
    const content = contents.get(format.path)
    if (content) readPinFile(content, format.path, format, found)
  }
  return found
}

function readPinFile(
  { text, problem }: FileContent,
  file: string,
  { kind, read }: PinFormat,
  into: DirectoryPins,
): void {
  const report = (message: string, line = 1): void => void into.problems.push({ kind, file, line, message })
  if (text === undefined) return report(problem)
  const fault = savingFault(text)
  if (fault) return report(fault)
  try {
    for (const selection of read(text)) {
      const line = lineOf(text, kind, selection)
      if (PLAUSIBLE_SPEC.test(selection.text)) into.pins.push(pinFrom(kind, selection.tool, selection.text, file, line))
      else report('it names no version', line)
    }
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    report(`the file is not valid TOML${pastingHint(text)}`, error.line)
  }
}
