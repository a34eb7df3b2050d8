import { unique } from '@/lib/common/collections'
import type { PathSettings } from '@/lib/config/path-settings'
import { parseExpressionText } from '@/lib/hcl/parse'
import { fromPlain, HclObject, Unknown, type Value } from '@/lib/hcl/values'
import { constantOf } from '@/lib/terraform/module/config'
import type { GivenName, RunSettings } from '../run-settings'

const VARIABLE_PREFIX = 'TF_VAR_'

/** Sets of variable values, in rising order of precedence. */
export type InputLayers = HclObject[]

export function asLayer(value: Value): HclObject {
  if (value instanceof HclObject) return value
  return new HclObject([], value instanceof Unknown ? value.derived() : null)
}

/** Terraform parses the text of a list or map that comes from the environment. */
export function fromEnvironment(environment: HclObject): HclObject {
  const parsed = (value: Value): Value => {
    const expression =
      typeof value === 'string' && /^\s*[[{]/.test(value) ? parseExpressionText(value).expression : null
    return (expression && constantOf(expression)) ?? value
  }
  const names = environment.keys().filter((name) => name.startsWith(VARIABLE_PREFIX))
  return new HclObject(
    names.map((name) => [name.slice(VARIABLE_PREFIX.length), () => parsed(environment.get(name) ?? null)]),
  )
}

export function configuredLayers({ env, vars }: PathSettings): Record<'environment' | 'variables', HclObject> {
  return { environment: fromEnvironment(HclObject.of(env)), variables: asLayer(fromPlain(vars)) }
}

export function inputNames(layers: InputLayers): string[] | null {
  return layers.some(({ missing }) => missing) ? null : unique(layers.flatMap((layer) => layer.keys())).sort()
}

/** The names of the `env` and `vars` that a real run needs. Terraform refuses a `-var` that the code does not declare. */
export function givenNames(
  { env, vars, scan_only }: PathSettings,
  declared: ReadonlyMap<string, unknown> | null,
): Pick<RunSettings, 'env' | 'vars'> {
  const namesOf = (values: Record<string, unknown>): GivenName[] =>
    Object.entries(values)
      .filter(([name]) => !scan_only.includes(name))
      .map(([name, value]) => ({ name, ...(value === '' && { mayBeEmpty: true }) }))
  return { env: namesOf(env), vars: namesOf(vars).filter(({ name }) => declared?.has(name) ?? true) }
}
