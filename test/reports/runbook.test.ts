import { join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { backportCommands } from '@/lib/modules'
import { UserError } from '@/lib/common/errors'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { assess, countOf, planFor } from '@/lib/upgrades/assess'
import { migrationOf } from '@/lib/upgrades/migrations'
import type { Assessment } from '@/lib/upgrades/target'
import { writeLargeFleet } from '@/scripts/bench/large-fleet'
import { scanConfig, scanFleet, scanSample } from '../support/fleet'
import { assessStacks, fleetOf, scanStacks, VALIDATION } from '../support/readiness'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { htmlElements, render, section, unfolded, unwrapped } from './reading'

const READ_PAIR = { network: { version: '1.5.7', code: VALIDATION }, app: { version: '1.5.6', reads: ['network'] } }

describe('the sample’s reports', () => {
  let assessment: Assessment
  let markdown: string
  beforeAll(async () => {
    assessment = (await scanSample()).assess('1.9.8')
    markdown = await render('md', { assessment, sample: true })
  }, 60_000)

  it('open with the standing, what is wrong today and what to do, on one screen', () => {
    const summary = section(markdown, 'Summary')
    const count = (verdict: 'done' | 'ready'): number => countOf(assessment.stacks, verdict)
    expect(markdown.indexOf('\n## ')).toBe(markdown.indexOf('\n## Summary'))
    expect(summary).toContain(
      `${count('done')} of ${assessment.stacks.length} stacks are done, and ${count('ready')} can be upgraded`,
    )
    expect(summary).toContain('`dev/billing` cannot read `dev/network`')
    expect(summary).toMatch(/can destroy objects.*`prod\/load-balancer`/)
    expect(summary).toMatch(
      /Release 1 backport[^]*Carry out wave 1[^]*Ask \*\*Payments provider\*\* to upgrade to 1\.5\.7/,
    )
    expect(summary.split('\n').filter(Boolean).length).toBeLessThan(24)
  })

  it('tell a broken read once, though both of its ends have the finding', () => {
    expect(section(markdown, 'Problems today').match(/cannot read/g)).toHaveLength(1)
  })

  it('name every stack, every step and every backport', () => {
    const { waves, releases } = planFor(assessment)
    for (const { facts } of assessment.stacks) expect(section(markdown, 'Stacks')).toContain(`| \`${facts.name}\` |`)
    for (const { number, steps } of waves) {
      const wave = markdown.split('\n### ').find((part) => part.startsWith(`Wave ${number}:`))
      for (const { stack } of steps) expect(wave).toContain(`\`${assessment.view.nameOf(stack)}\``)
    }
    expect(releases.length).toBeGreaterThan(0)
    for (const backport of releases)
      expect(markdown).toContain(
        `\`\`\`diff\n${backport.diff}\n\`\`\`\n\n\`\`\`sh\n${backportCommands(backport).join('\n')}\n`,
      )
  })

  it('as HTML are one file that loads and runs nothing, with charts and the graph', async () => {
    const elements = await htmlElements(await render('html', { assessment }))
    const attributes = elements.flatMap(({ name: tag, attrs = [] }) =>
      attrs.map((attribute) => ({ tag, ...attribute })),
    )
    const valuesOf = (name: string) => attributes.filter((one) => one.name === name).map(({ value }) => value)
    expect(elements.map(({ name }) => name)).toContain('svg')
    expect(elements.filter(({ name }) => /^(script|img|iframe|object)$/.test(name ?? ''))).toEqual([])
    expect(attributes.filter(({ tag, name }) => name === 'src' || (name === 'href' && tag !== 'a'))).toMatchObject([
      { value: 'data:,' },
    ])
    expect(valuesOf('class').filter((value) => value === 'chart')).toHaveLength(2)
    const anchors = valuesOf('href').filter((value) => value?.startsWith('#'))
    expect(anchors).toEqual(valuesOf('id').map((id) => `#${id}`))
  })

  it.each(['text', 'md', 'html', 'notice'] as const)(
    'as %s say that they are a sample, and only then',
    async (format) => {
      expect(await render(format, { assessment, sample: true })).toContain('Sample fleet.')
      expect(await render(format, { assessment })).not.toContain('Sample fleet.')
    },
  )

  it('use terminal colours only when asked to', async () => {
    expect(await render('text', { assessment, colour: true })).toContain('\u001b[31mblocked')
    expect(await render('text', { assessment })).not.toContain('\u001b')
  })

  it('have a content type and a safe file name', async () => {
    expect(await renderReport('md', { assessment, sample: true, filter: { repo: ['../"Core"\n'] } })).toMatchObject({
      contentType: 'text/markdown; charset=utf-8',
      fileName: 'tfleet-sample-1.9.8-repo-..-core.md',
    })
  })
})

describe('a large fleet’s runbook', () => {
  it('stays short until it is unfolded, and still names every stack', async () => {
    const { config } = writeLargeFleet(temporaryDirectory(), { stacks: 500, seed: 1 })
    const assessment = (await scanConfig(config)).assess('1.9.8')
    const markdown = await render('md', { assessment })
    expect(unfolded(markdown).split('\n').length).toBeLessThan(250)
    expect((await render('text', { assessment })).split('\n').length).toBeLessThan(150)
    expect(assessment.stacks.filter(({ facts }) => !markdown.includes(`\`${facts.name}\``))).toEqual([])

    const refused = assessment.stacks.filter(({ findings }) => findings.some(({ rule }) => rule === 'required-version'))
    const entries = (text: string): number => text.match(/^- .*`required_version`.* refuses /gm)?.length ?? 0
    expect(refused.length).toBeGreaterThan(100)
    expect(entries(markdown)).toBeLessThan(5)
    expect(entries(await render('md', { assessment, filter: { rule: ['required-version'] } }))).toBeGreaterThan(100)
  }, 120_000)
})

describe('a report on part of a fleet', () => {
  let assessment: Assessment
  beforeAll(async () => {
    assessment = await assessStacks('1.9.8', { ...READ_PAIR, loner: '1.7.5' })
  })

  it('gives a wave’s changes, and says that the waves before it come first', async () => {
    const markdown = await render('md', { assessment, filter: { wave: ['2'] } })
    expect(markdown).toContain('# Upgrade to Terraform 1.9.8: wave 2 of 2')
    expect(section(markdown, 'Summary')).toContain('Wait until the fleet has finished wave 1.')
    expect(unfolded(markdown)).toMatch(/\| `network` \|.*`network\/\.terraform-version`.*Waits for `app`/)
    expect(markdown).not.toContain('loner')
  })

  it('gives one stack’s reasons, commands, rollback and neighbours', async () => {
    const request = { assessment, filter: { stack: ['network'] } }
    const markdown = await render('md', request)
    expect(section(markdown, 'Summary')).toMatch(/\*\*blocked\*\*[^]*Upgrade `app` to 1\.5\.7/)
    expect(section(markdown, 'Steps to 1.9.8')).toMatch(
      /Wait for `app`[^]*cd \.\/network[^]*terraform apply[^]*copy-object/,
    )
    expect(section(markdown, 'Readers and producers')).toMatch(/```mermaid[^]*is read by \| `app` \| 1\.5\.6/)
    expect(await render('text', request)).toContain('copy-object')
    expect(await render('dot', request)).toMatch(/"app\\n[^]*"network\\n[^]*n0 -> n1/)
  })

  it.each(REPORT_FORMATS)('as %s leaves out the other stacks, and copes with none', async (format) => {
    const filtered = await render(format, { assessment, filter: { version: ['1.7'] } })
    expect(filtered).toContain('loner')
    expect(filtered).not.toMatch(/\bapp\b/)
    expect(await render(format, { assessment, filter: { repo: ['none'] } })).not.toMatch(/loner|undefined|NaN/)
  })

  it('refuses a stack or a wave that does not exist', async () => {
    await expect(render('md', { assessment, filter: { stack: ['netwerk'] } })).rejects.toThrow(
      new UserError('No stack is called "netwerk". The nearest name is "network".'),
    )
    await expect(render('md', { assessment, filter: { wave: ['3'] } })).rejects.toThrow('There is no wave 3')
  })
})

describe('a report on a saved migration', () => {
  it('keeps its wave numbers, ticks off steps, and shows what has become unsafe', async () => {
    const before = await scanStacks(READ_PAIR)
    const migration = migrationOf(before.assess('1.9.8'), 'Spring', new Date('2026-03-01'))
    const later = fleetOf({
      app: { ...READ_PAIR.app, version: '1.9.8' },
      late: { version: '1.4.6', reads: ['network'] },
    })
    writeFiles(join(before.root, 'live'), later.files!)
    writeFiles(join(before.root, 'states'), later.states!)
    const assessment = (await scanConfig(join(before.root, 'tfleet.yaml'))).assess('1.9.8')

    const markdown = await render('md', { assessment, migration })
    expect(markdown).toContain('migration `Spring`, saved 2026-03-01')
    expect(section(markdown, 'Summary')).toMatch(/Steps done: 1 of 2\. 1 step is not safe[^]*Carry out wave 2/)
    expect(unfolded(markdown)).toMatch(/No longer safe:\*\* `network`\. `late` reads/)
    expect(markdown).toMatch(/after the plan was saved:\*\* `late`/)
    expect(markdown).toMatch(/\| `app` \|.*done: confirmed by state/)
    expect(unwrapped(await render('text', { assessment, migration }))).toContain('late reads')
    await expect(render('md', { assessment: before.assess('1.8.5'), migration })).rejects.toThrow(
      'is for 1.9.8, not for 1.8.5',
    )
  })
})

describe('what a report rests on', () => {
  it('shows a waived finding with its reason', async () => {
    const waiver = 'waivers: [{ rule: reader-breaks, stacks: network, related: app, reason: Being retired }]'
    const markdown = await render('md', { assessment: await assessStacks('1.9.8', READ_PAIR, waiver) })
    expect(section(markdown, 'Warnings and notes')).toMatch(/### Waived: [^]*\*\*Waived:\*\* Being retired/)
  })

  it('says at the top that a source is out of date', async () => {
    const { fleet, config, assess: assessNow } = await scanStacks({ app: '1.5.7' })
    const sources = fleet.sources.map((source) => (source.kind === 'bucket' ? { ...source, error: 'Denied' } : source))
    const assessment = assess({ ...fleet, sources }, assessNow('1.9.8').target, config.policy, new Date())
    expect((await render('md', { assessment })).split('\n## ')[0]).toContain('Out of date.')
  })

  it.each(REPORT_FORMATS)('as %s copes with a fleet of no stacks', async (format) => {
    const assessment = (await scanFleet({ states: {} })).assess('1.9.8')
    expect(await render(format, { assessment })).toMatch(/^(?![^]*(undefined|NaN|Infinity))[^]+\n$/)
  })
})
