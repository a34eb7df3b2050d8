import { exactVersion, type Tool } from '../version'

export type PinKind =
  'version-file' | 'tool-versions' | 'mise' | 'tfswitch' | 'atlantis' | 'terraform-binary' | 'constraint' | 'config'

/** mise reads `.tool-versions` too, so between those two the nearer file simply wins. */
export function managerOf(kind: PinKind): PinKind {
  return kind === 'mise' ? 'tool-versions' : kind
}

/** One place that selects a version. */
export interface Pin {
  kind: PinKind
  /** Null when the place does not say which tool runs. */
  tool: Tool | null
  /** Null when the text names no single version. */
  version: string | null
  /** The text, when it is not a plain version. */
  spec: string | null
  file: string
  line: number
  /** Set when the file lies in a module repo. */
  module?: { repo: string; ref: string | null }
  /** Set when `file` and `line` are those of a Terragrunt `generate` block: the name of the file that it writes. */
  generates?: string
}

export function pinFrom(kind: PinKind, tool: Tool | null, text: string, file: string, line: number): Pin {
  const version = exactVersion(text)
  return { kind, tool, version, spec: version ? null : text.slice(0, 80), file, line }
}

/** A pin file that could not be read. It selects something, so a parent's pin must not stand in for it. */
export interface PinProblem {
  file: string
  line: number
  message: string
}
