import { localCall, output, resource, variable } from '../../modules/support'

const reads = (value: string, body = ''): string => localCall('m', body) + output('o', value)
const EAST = 'provider "null" {\n  alias = "east"\n}\n'
const PASSES = 'providers = { null.east = null.east }'
const USES_EAST = resource('a', 'provider = null.east')
const DECLARES = `terraform {
  required_providers {
    null = {
      source                = "hashicorp/null"
      configuration_aliases = [null.east]
    }
  }
}
`

/** A root that calls `./m`, and what tfleet says is wrong with it. test/real plans each with Terraform. */
export const CALL_CASES: { name: string; root: string; child: string; fault: string | null }[] = [
  { name: 'a missing input', root: localCall('m'), child: variable('a'), fault: 'required input `a`' },
  { name: 'a missing input with no instance', root: localCall('m', 'count = 0'), child: variable('a'), fault: '`a`' },
  { name: 'an input that defaults to null', root: localCall('m'), child: variable('a', 'default = null'), fault: null },
  { name: 'an unknown input', root: localCall('m', 'b = 1'), child: output('a'), fault: 'is given `b`' },
  { name: 'a missing output', root: reads('module.m.b'), child: output('a'), fault: 'lacks the output `b`' },
  {
    name: 'a missing output in an unused local',
    root: `${localCall('m')}locals {\n  x = module.m.b\n}\n`,
    child: output('a'),
    fault: '`b`',
  },
  {
    name: 'a missing output of an instance',
    root: reads('module.m[0].b', 'count = 1'),
    child: output('a'),
    fault: '`b`',
  },
  { name: 'a missing output in a splat', root: reads('module.m[*].b', 'count = 0'), child: output('a'), fault: '`b`' },
  {
    name: 'a missing output by key',
    root: reads('module.m["k"].b', 'for_each = { k = 1 }'),
    child: output('a'),
    fault: '`b`',
  },
  { name: 'a member of an output', root: reads('module.m.a.b'), child: output('a', '{ b = 1 }'), fault: null },
  {
    name: 'a key written as an attribute',
    root: reads('module.m.k.a', 'for_each = { k = 1 }'),
    child: output('a'),
    fault: null,
  },
  { name: 'a missing output under try', root: reads('try(module.m.b, 1)'), child: output('a'), fault: null },
  {
    name: 'a missing output in a branch not taken',
    root: reads('false ? module.m.b : 1'),
    child: output('a'),
    fault: null,
  },
  {
    name: 'a missing output in an empty loop',
    root: reads('[for x in [] : module.m.b]'),
    child: output('a'),
    fault: null,
  },
  { name: 'a declared alias that is not passed', root: EAST + localCall('m'), child: DECLARES, fault: '`null.east`' },
  { name: 'a used alias that is not passed', root: EAST + localCall('m'), child: USES_EAST, fault: '`null.east`' },
  { name: 'an alias that is passed', root: EAST + localCall('m', PASSES), child: DECLARES + USES_EAST, fault: null },
  { name: 'an alias with an empty provider block', root: localCall('m'), child: EAST + USES_EAST, fault: null },
  {
    name: 'an alias that the module does not take',
    root: EAST + localCall('m', PASSES),
    child: output('a'),
    fault: null,
  },
]
