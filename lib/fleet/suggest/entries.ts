import { posix } from 'node:path'
import { Document, isScalar, visit } from 'yaml'
import { unique } from '@/lib/common/collections'
import { escapeRegExp } from '@/lib/common/text'
import { VARIANT } from '@/lib/config/template'
import { escapeGlob } from './folder-globs'
import type { EntrySettings, SuggestedEntry, SuggestedSettings } from './types'

const LINE_WIDTH = 110
const RECORDS = ['env', 'vars', 'backend'] as const

/** How `var_files` names a file for a folder. */
export function varFilePattern(file: string, folder: string): string {
  const relative = posix.relative(`/${folder}`, `/${file}`)
  return escapeGlob(relative.startsWith('../') ? `/${file}` : relative)
}

/** The same pattern with the folder's own names as placeholders, so that one entry can serve folders that are alike. */
export function withPlaceholders(pattern: string, folder: string): string {
  const folders = folder.split('/')
  return pattern.replace(/(?<=^|\/)[^/.]+(?=[/.])/g, (name) => {
    const position = folders.indexOf(name) + 1
    if (position === 0) return name
    return position === folders.length ? '{name}' : `{${position}}`
  })
}

/** The shortest way to write the settings of several variants: what they share stands once, with `{variant}`. */
export function foldVariants(byVariant: Map<string, SuggestedSettings>): EntrySettings {
  const names = [...byVariant.keys()]
  const common: SuggestedSettings = {}
  const own = new Map(names.map((name): [string, SuggestedSettings] => [name, {}]))
  const fold = <Value>(
    get: (settings: SuggestedSettings) => Value | undefined,
    set: (settings: SuggestedSettings, value: Value) => void,
  ): void => {
    const values = names.map((name) => get(byVariant.get(name) ?? {}))
    const templates = names.map((name, index) => {
      const word = new RegExp(`(?<![\\p{L}\\p{N}{])${escapeRegExp(name)}(?![\\p{L}\\p{N}}])`, 'gu')
      const value = values[index]
      return value === undefined ? value : (JSON.parse(JSON.stringify(value).replace(word, VARIANT)) as Value)
    })
    const [shared] = [values, templates].find((all) => unique(all.map((one) => JSON.stringify(one))).length === 1) ?? []
    if (shared !== undefined) return set(common, shared)
    for (const [index, settings] of [...own.values()].entries()) {
      const value = values[index]
      if (value !== undefined) set(settings, value)
    }
  }
  for (const record of RECORDS) {
    for (const name of unique([...byVariant.values()].flatMap((settings) => Object.keys(settings[record] ?? {}))))
      fold(
        (settings) => settings[record]?.[name],
        (settings, value) => (settings[record] = { ...settings[record], [name]: value }),
      )
  }
  for (const list of ['backend_files', 'var_files'] as const) {
    fold(
      (settings) => settings[list],
      (settings, value) => (settings[list] = value),
    )
  }
  const differ = [...own.values()].some((settings) => Object.keys(settings).length > 0)
  return { variants: differ ? Object.fromEntries(own) : names, ...common }
}

/** Comment lines. Names from a repo cannot break out of them. */
export function asComment(text: string): string {
  const line = new RegExp(`\\S.{0,${LINE_WIDTH}}(?= |$)|\\S+`, 'g')
  const lines = text.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ').match(line) ?? []
  return lines.map((one) => `# ${one}\n`).join('')
}

export function indented(text: string, width: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(width))
}

/** An item of `paths` as YAML, without its comment. */
export function entryText({ match, except, settings }: SuggestedEntry): string {
  const oneOrList = (items: string[] = []): string | string[] | undefined => (items.length > 1 ? items : items[0])
  const entry = {
    match: oneOrList(match),
    except: oneOrList(except),
    ...settings,
    var_files: oneOrList(settings.var_files),
    backend_files: oneOrList(settings.backend_files),
  }
  const document = new Document([entry], { aliasDuplicateObjects: false })
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && list.items.join(', ').length < LINE_WIDTH - 30
    },
  })
  return document.toString({ singleQuote: true, flowCollectionPadding: false, lineWidth: 0 })
}

export function commentedEntry(entry: SuggestedEntry): string {
  return asComment(entry.comment) + entryText(entry)
}
