import type { MissingInput } from '../causes'

/** A var file that sets a variable which a folder lacks. */
export interface FoundVarFile {
  file: string
  /** Set when no other file near it sets that variable: the folder whose stacks may all take it, and what it sets. */
  shared: { below: string; names: string[] } | null
}

/** A value for a missing input. It is always an identifier: a name in the repo, or a piece of a state's location. */
export interface FoundValue extends MissingInput {
  value: string
  /** Where it was found, as words that can follow "from". */
  origin: string
  /** Set when only a name suggests it. */
  isGuess?: true
}

/** One way to supply what a folder lacks. */
export interface Choice {
  /** Set when the folder has several, which are then its variants. */
  variant: string | null
  backendFile?: string
  varFiles: FoundVarFile[]
  values: FoundValue[]
  /** What is still missing. In `states` and `reads`, `standIn(index)` stands for each. */
  open: MissingInput[]
  /** The URLs of the states that the folder then has, and of those that it then reads. */
  states: string[]
  reads: string[]
}

/** What the repo offers for the inputs that one variant of a folder lacks. It is stored with the folder's reading. */
export interface FoundInputs {
  /** The folder, and the units that it generates. */
  paths: string[]
  /** As `variantNameOf` gives it. */
  variant: string | null
  choices: Choice[]
  /** The same with no value filled in, so that the keys of existing states can give them. */
  template: Choice
  /** Environment variables that decide the state's location, but were read with their default. */
  defaulted: string[]
}

/** Settings as tfleet.yaml spells them. */
export interface SuggestedSettings {
  env?: Record<string, string>
  vars?: Record<string, string>
  var_files?: string[]
  backend_files?: string[]
  workspaces?: string
  backend?: Record<string, string>
}

export interface FolderSelection {
  match: string[]
  except: string[]
}

export type EntrySettings = SuggestedSettings & { variants?: string[] | Record<string, SuggestedSettings> }

/** An entry for a repo's `paths`. */
export interface SuggestedEntry extends FolderSelection {
  comment: string
  settings: EntrySettings
  folders: string[]
}

/** Text that survives `lower`, `replace` and the like, and that no real name holds. */
export function standIn(index: number): string {
  return `tfleetinput${index}x`
}

export const STAND_IN = /tfleetinput(\d+)x/g

export function hasStandIn(text: string): boolean {
  return text.search(STAND_IN) >= 0
}
