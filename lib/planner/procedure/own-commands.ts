import { quote } from 'shlex'
import { fillTemplate, VARIANT } from '@/lib/config/template'
import { stemOf } from '@/lib/fleet/code/backend-files'
import type { StackCode } from '@/lib/fleet/model'
import { enter, type Line, unchecked } from './shell'

/** Text that means the same to a shell wherever it stands, between quotes or not. */
const PLAIN = /^[\p{L}\p{N}_./@:+,=-]*$/u

/** One of the repo's own commands. It starts from `$root`, and null means that tfleet.yaml gives none. */
export function ownCommand(code: StackCode | null, name: 'init' | 'plan' | 'apply'): Line | null {
  const own = code?.runSettings?.own
  const template = own?.[name]
  if (!code || !own || !template) return null
  const variant = code.configuredVariant ?? (stemOf(code.backendFile ?? '') || (code.variant && code.workspace))
  const valueOf = (placeholder: string): string | null =>
    placeholder === VARIANT ? variant : fillTemplate(placeholder, code.repo, code.path)

  for (const [placeholder] of template.matchAll(/\{[^{},]*\}/g)) {
    const value = valueOf(placeholder)
    const stop = (reason: string): Line => unchecked(`stop ${quote(`${reason} Run the ${name} command by hand.`)}`)
    if (value === null) return stop(`This stack has nothing to put in ${placeholder}.`)
    if (!PLAIN.test(value)) return stop(`The value of ${placeholder} has characters that a shell would interpret.`)
  }
  const command = template.replace(/\{[^{},]*\}/g, (placeholder) => valueOf(placeholder) ?? '').trim()
  const isSimple = command.split(' ').every((word) => PLAIN.test(word))
  return `(cd "$root" && ${enter(own.folder)} && ${isSimple ? command : `sh -ec ${quote(command)}`})`
}
