import { unique } from '@/lib/common/collections'
import { VARIANT_NAME } from '@/lib/config/schema'
import { baseName, parentPath } from '@/lib/terraform/file-tree'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { stemOf } from '../code/backend-files'
import { isEnvironment } from '../environment-names'
import type { StackCode } from '../model'

export const REGION = /\b[a-z]{2}(?:-gov)?-(?:north|south|east|west|central)[a-z]*-\d\b/
const WORD = new RegExp(`(${REGION.source}|(?:pre|non)-prod[a-z]*|[\\p{L}\\p{N}]+)`, 'u')
const SECRET_NAME =
  /secret|token|passw|pwd|(^|_)pass($|_)|private|credential|(^|_)auth($|_)|webhook|(api|access|license|ssh|encryption)_?key/i
const SAMPLE_FILE = /(^|[/._-])(examples?|samples?|template|tmpl|tpl|dist)([/._-]|$)/i

export function looksSecret(name: string): boolean {
  return SECRET_NAME.test(name)
}

export function isSampleFile(file: string): boolean {
  return SAMPLE_FILE.test(baseName(file))
}

/** The name under `variants` in tfleet.yaml that selects this stack. Null if it is its folder's only one. */
export function variantNameOf({ configuredVariant, variant, workspace, backendFile }: StackCode): string | null {
  if (configuredVariant || variant === null) return configuredVariant ?? null
  if (workspace !== DEFAULT_WORKSPACE || backendFile === null) return asVariantName(workspace)
  return asVariantName(stemOf(backendFile) || baseName(parentPath(backendFile)))
}

function asVariantName(text: string): string {
  const name = text.replace(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^[._-]+|[._-]+$/g, '')
  return VARIANT_NAME.test(name) ? name : DEFAULT_WORKSPACE
}

/** A short name for each text that tells it from the others: `dev` and `prod` for `env/dev.tfvars` and `env/prod.tfvars`. */
export function distinguishingNames(texts: string[]): string[] {
  const pieces = texts.map((text) => text.split(WORD))
  const inAll = (at: (own: string[]) => string | undefined): boolean =>
    pieces.every((own) => at(own) !== undefined && at(own) === at(pieces[0] ?? []))
  let [start, end] = [0, 0]
  while (inAll((own) => own[start])) start++
  while (inAll((own) => (own.length - end > start ? own.at(-1 - end) : undefined))) end++
  const middles = pieces.map((own) => own.slice(start, own.length - end))
  const environments = middles.map((own) =>
    unique(own.filter((word) => isEnvironment(word.replace('-', '')))).join('-'),
  )
  const areEnough = !environments.includes('') && unique(environments).length === texts.length
  const names = (areEnough ? environments : middles.map((own) => own.join(''))).map(asVariantName)
  return unique(names).length === names.length ? names : names.map((name, index) => `${name}-${index + 1}`)
}
