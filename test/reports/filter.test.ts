import { beforeAll, describe, expect, it } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { describeFilter, facetsOf, filterStacks, parseFilter } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades/target'
import { MODULES } from '../support/fleet'
import { assessStacks, VALIDATION } from '../support/readiness'

const filterOf = (query: string) => parseFilter(new URLSearchParams(query))

let assessment: Assessment
beforeAll(async () => {
  const stacks = {
    'dev/app': { version: '1.10.5', code: `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1"\n}\n` },
    'prod/app': { version: '1.5.6', reads: ['prod/network'] },
    'prod/network': { version: '1.5.7', code: VALIDATION },
    stray: { version: '1.1.9', code: null },
  }
  const more = { files: { CODEOWNERS: '/prod/ @org/ops\n' }, modules: { vpc: { v1: { 'main.tf': '' } } } }
  assessment = await assessStacks('1.9.8', stacks, more)
})

describe('the stack filter', () => {
  it.each([
    ['verdict=blocked&verdict=done', ['dev/app', 'prod/network']],
    ['version=1.1', ['stray']],
    ['version=v1.5.6', ['prod/app']],
    ['version=< 1.5.7', ['prod/app', 'stray']],
    ['version=tofu-1.10', []],
    ['repo=(none)', ['stray']],
    ['environment=prod&q=NET', ['prod/network']],
    ['owner=@org/ops', ['prod/app', 'prod/network']],
    ['module=git.example.com/modules/vpc@v1', ['dev/app']],
    ['rule=reader-breaks', ['prod/network']],
    ['wave=2', ['prod/network']],
    ['only=no-code', ['stray']],
    ['stack=stray&target=1.9&repo=', ['stray']],
  ])('%s', (query, expected) => {
    expect(filterStacks(assessment, filterOf(query)).map(({ facts }) => facts.name)).toEqual(expected)
  })

  it.each(['verdict=fine', 'version=new', 'wave=0', 'rule=nope'])('refuses %s, and names the value', (query) => {
    expect(() => filterOf(query)).toThrow(UserError)
    expect(() => filterOf(query)).toThrow(`"${query.split('=')[1]}"`)
  })

  it('counts a facet under the other parts of the filter', () => {
    const { verdict, version } = facetsOf(assessment, filterOf('verdict=blocked&environment=prod'))
    expect(verdict).toEqual([
      { value: 'blocked', count: 1 },
      { value: 'ready', count: 1 },
    ])
    expect(version).toEqual([{ value: '1.5.7', count: 1 }])
  })

  it('describes itself', () => {
    expect(describeFilter(filterOf('repo=core&verdict=blocked&verdict=ready'))).toBe(
      'verdict blocked or ready; repo core',
    )
  })
})
