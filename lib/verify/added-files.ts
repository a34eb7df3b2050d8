import type { RootModule } from '@/lib/fleet/code/root-module'
import { blocksOf, type Body } from '@/lib/hcl/ast'
import { Budget } from '@/lib/hcl/scope'
import { toPlain } from '@/lib/hcl/values'
import { referencesIn, walkAttributes } from '@/lib/hcl/walk'
import { inputsFrom } from '@/lib/terraform/module/variable-files'
import { lockAddress, lockedFor, providerName } from '@/lib/terraform/lock-file'
import { isAtLeast, type Release } from '@/lib/terraform/version'
import type { Verification } from '@/lib/upgrades'

// The files that tfleet adds to a copy of a root module.

export const INPUTS_FILE = 'terraform.tfvars.json'

/** The known values of the declared variables. */
export function inputsFile({ inputs }: RootModule, declared: Iterable<string>): string {
  const valueOf = inputsFrom(inputs)
  const known = [...declared].flatMap((name) => {
    const value = valueOf(name)
    return value === undefined || !isKnown(value) ? [] : [[name, toPlain(value)] as const]
  })
  return JSON.stringify(Object.fromEntries(known))
}

function isKnown(value: Parameters<typeof toPlain>[0]): boolean {
  try {
    return !new Budget().findUnknown([value])
  } catch {
    return false
  }
}

/** `validate` takes every variable as unknown. Only what `init` evaluates depends on their values. */
export function evaluatesVariablesEarly(body: Body): boolean {
  const early = blocksOf(body, 'module').flatMap((call) =>
    call.body.attributes.filter(({ name }) => name === 'source' || name === 'version'),
  )
  for (const { body: settings } of blocksOf(body, 'terraform'))
    for (const block of blocksOf(settings, 'encryption')) walkAttributes(block.body, (each) => early.push(each))
  for (const { body: provider } of blocksOf(body, 'provider'))
    early.push(...provider.attributes.filter(({ name }) => name === 'for_each'))
  return early.some(({ value }) => referencesIn(value).length > 0)
}

/**
 * A module that only asks for provider versions: the target's, and after a switch of tools the locked ones, since a lock
 * file's entries hold for one registry.
 */
export function versionFiles(
  { tool, version }: Release,
  { provider }: Verification,
  locked: Record<string, string>,
): Record<string, string> {
  const honoured = lockedFor(tool, locked, () => undefined)
  const wanted = new Map(
    Object.entries(locked)
      .map(([key, each]) => [providerName(key), each] as const)
      .filter(([name]) => !(name in honoured) && name !== provider?.source)
      .map(([name, each]) => [lockAddress(tool, name), each]),
  )
  if (provider) wanted.set(lockAddress(tool, provider.source, provider.registry), provider.version)
  if (wanted.size === 0) return {}
  const requirements = [...wanted].map(([source, each], index) =>
    isAtLeast(version, '0.13.0')
      ? ([`provider${index}`, { source, version: each }] as const)
      : ([source.replace(/.*\//, ''), each] as const),
  )
  return {
    'tfleet_versions.tf': 'module "tfleet_versions" {\n  source = "./.tfleet-versions"\n}\n',
    '.tfleet-versions/main.tf.json': JSON.stringify({
      terraform: { required_providers: Object.fromEntries<unknown>(requirements) },
    }),
  }
}
