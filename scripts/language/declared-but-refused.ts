import { between, since, type Span } from '@/lib/terraform/compatibility/span'

const ALWAYS = since('0.0.0')
const NOT_IN_OPENTOFU_BEFORE = (version: string): Span => ({ terraform: [['0.0.0']], opentofu: [['1.6.0', version]] })

/**
 * Upstream's schemas also hold names that a release only reserves, keeps for alpha builds, or declares in order to
 * explain an error. These are the releases that refuse each of them, with all that lies below it.
 */
export const DECLARED_BUT_REFUSED: Record<string, Span> = {
  'function:list': since('0.15.0'),
  'function:map': since('0.15.0'),
  'function:ephemeralasnull': between('0.0.0', '1.10.0'),
  'experiment:actions': since('1.3.0'),
  'experiment:unknown_instances': since('1.3.0'),
  'syntax:required_providers': ALWAYS,
  'syntax:action': between('0.0.0', '1.14.0'),
  'syntax:resource.lifecycle.action_trigger': between('0.0.0', '1.14.0'),
  'syntax:terraform.state_store': ALWAYS,
  'syntax:variable.validation': between('0.0.0', '0.13.0'),
  'syntax:variable.ephemeral': between('0.0.0', '1.10.0'),
  'syntax:output.ephemeral': between('0.0.0', '1.10.0'),
  'syntax:output.postcondition': ALWAYS,
  'syntax:module.count': between('0.0.0', '0.13.0'),
  'syntax:module.for_each': between('0.0.0', '0.13.0'),
  'syntax:module.depends_on': between('0.0.0', '0.13.0'),
  'syntax:module.lifecycle': NOT_IN_OPENTOFU_BEFORE('1.11.0'),
  'syntax:provider.for_each': NOT_IN_OPENTOFU_BEFORE('1.9.0'),
  'syntax:resource.for_each': between('0.0.0', '0.12.6'),
  'syntax:data.for_each': between('0.0.0', '0.12.6'),
  'syntax:data.lifecycle': between('0.12.0', '1.2.0'),
  ...Object.fromEntries(
    [
      ...['module.locals', 'module.provider', 'resource.locals', 'data.locals', 'ephemeral.locals'],
      ...['provider.count', 'provider.depends_on', 'provider.source', 'provider.lifecycle', 'provider.locals'],
    ].map((path) => [`syntax:${path}`, since('0.12.0')]),
  ),
  ...Object.fromEntries(
    ['create_before_destroy', 'prevent_destroy', 'ignore_changes', 'replace_triggered_by', 'destroy', 'action_trigger']
      .flatMap((name) => [`syntax:data.lifecycle.${name}`, `syntax:ephemeral.lifecycle.${name}`])
      .map((name) => [name, since('0.12.0')]),
  ),
  'test:run.backend': since('1.6.0'),
  'test:run.skip_cleanup': since('1.6.0'),
  'test:test.skip_cleanup': since('1.6.0'),
}
