import { escapeRegExp } from '@/lib/common/text'
import { childPath, parentPath } from '@/lib/terraform/file-tree'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { Release } from '@/lib/terraform/version'
import type { Checkout } from './checkout'
import type { SourceFile, Splice } from './source-file'
import { refuse } from './unsafe-edit'
import { specLike } from './version-text'

/** The first value of a line, without the space and the comment around it. */
const LINE_VALUE = /^\s*([^#\s](?:[^#\n]*[^#\s])?)/
const TOOL_VERSIONS_VALUE = /^\s*\S+\s+([^#\s]+)/
const TOOL_KEY = /^\s*["']?(terraform|opentofu)["']?[\s=]/
const MISE_TOOLS_HEADER = /^[ \t]*\[tools\][ \t]*(?:#.*)?\n/m
const MISE_TOOLS_OTHERWISE = /^[ \t]*tools[ \t]*[=.]/m

/** Keeps a leading `v`. */
export function inStyleOf(old: string, { version }: Release): string {
  return /^v\d/.test(old) ? `v${version}` : version
}

/** Changes a pin where it stands. */
export function rewritePin(checkout: Checkout, pin: Pin, to: Release): Splice[] {
  const file = checkout.open(pin.file)
  const unclear = (): never => refuse(`tfleet cannot tell how to write this version in \`${pin.file}\`.`)
  const value =
    file.replaceInLine(pin.line, valuePattern(pin), (old) =>
      pin.version ? inStyleOf(old, to) : specLike(old, to.version),
    ) ?? unclear()
  if (pin.tool === to.tool) return [value]
  if (pin.kind === 'tfswitch') return unclear()
  if (pin.kind !== 'version-file') return [file.replaceInLine(pin.line, TOOL_KEY, () => to.tool) ?? unclear(), value]
  if (file.path !== pin.file) return unclear()
  // A folder with both tools' files would be ambiguous, so the old one goes, and its comments move to the new one.
  const successor = openOwn(checkout, childPath(parentPath(pin.file), `.${to.tool}-version`))
  if (successor.exists) return unclear()
  const text = file.text.slice(0, value.start) + value.text + file.text.slice(value.end)
  return [file.replace(0, file.text.length, ''), successor.append(text)]
}

function valuePattern({ kind, file, version, spec }: Pin): RegExp {
  if (kind === 'tool-versions') return TOOL_VERSIONS_VALUE
  if (!file.endsWith('.toml')) return LINE_VALUE
  return new RegExp(`^[^#]*?["'](v?${escapeRegExp(version ?? spec ?? '')})["']`)
}

/** Pins a stack in its own folder, for the version manager that reads the inherited pin. */
export function overridePin(checkout: Checkout, folder: string, inherited: Pin, to: Release): Splice {
  const beside = (name: string): SourceFile => openOwn(checkout, childPath(folder, name))
  switch (inherited.kind) {
    case 'tool-versions':
      return beside('.tool-versions').append(`${to.tool} ${to.version}\n`)
    case 'mise': {
      const present = ['.mise.toml', 'mise.toml'].find((name) => checkout.tree.files(folder).includes(name))
      const name = present ?? (/(^|\/)\.mise\.toml$/.test(inherited.file) ? '.mise.toml' : 'mise.toml')
      return addToMise(beside(name), `${to.tool} = "${to.version}"\n`)
    }
    case 'tfswitch':
      if (to.tool !== inherited.tool) refuse(`\`${inherited.file}\` selects the tool for other stacks too.`)
      return beside('.tfswitchrc').append(`${to.version}\n`)
    default:
      return beside(`.${to.tool}-version`).append(`${to.version}\n`)
  }
}

function addToMise(file: SourceFile, entry: string): Splice {
  const header = MISE_TOOLS_HEADER.exec(file.text)
  if (header) return file.replace(header.index + header[0].length, header.index + header[0].length, entry)
  if (MISE_TOOLS_OTHERWISE.test(file.text) || file.text.includes('[tools]'))
    refuse(`tfleet cannot tell where a tool belongs in \`${file.path}\`.`)
  return file.append(`${file.text ? '\n' : ''}[tools]\n${entry}`)
}

function openOwn(checkout: Checkout, path: string): SourceFile {
  const file = checkout.open(path)
  if (file.path !== path)
    refuse(`\`${path}\` is a link to \`${file.path}\`, which other stacks may use. Replace the link with a file.`)
  return file
}
