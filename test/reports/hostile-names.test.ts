import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import fc from 'fast-check'
import { beforeAll, describe, expect, it } from 'vitest'
import { judgeGate } from '@/lib/gate/gate'
import { code, details, heading, item, list, listing, paragraph, prose, table } from '@/lib/reports/document/build'
import { printMarkdown } from '@/lib/reports/document/markdown'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { describeGate } from '@/lib/reports/gate/text'
import type { Report } from '@/lib/reports/json-schema'
import { describePatch } from '@/lib/reports/patch/describe-patch'
import type { ReportRequest } from '@/lib/reports/render'
import { migrationOf } from '@/lib/upgrades/migrations'
import type { Assessment } from '@/lib/upgrades/target'
import { BUCKET, type FleetSpec, scanFleet } from '../support/fleet'
import { remoteState, stateOf, VALIDATION } from '../support/readiness'
import { patchFleet } from './patching'
import { htmlElements, markdownNodes, render } from './reading'

const NAMES = [
  '<img src=x onerror=evil()>',
  '"><script>evil()<',
  '![x](evil) **b** | `t` ``` <b> &lt; $x$ www.evil.example',
  'a`<img src=evil>`b ` <i> `',
  'x"]; evil -> n0; y["\\',
  '=evil(1)',
  '@evil;=evil(2)',
  "-$(touch evil); 'q' `touch evil`",
  'line\n# evil\n```\n<hr>',
  '\u001b]0;evil\u0007\u001b[2J\u009b\u202e',
]
const CONTROLS = /[^\P{Cc}\n\r]|\u202e/u
const OWN_HTML = /^(<details>\n<summary>[^<]*<\/summary>|<\/details>|<\/?code>)$/

/** Each name is a producer that a partner and a stack read, so that it shows in findings, plan, notice and graph. */
function hostileFleet(): FleetSpec {
  const hcl = (text: string): string => JSON.stringify(text)
  const backend = (name: string): string =>
    `terraform {\n  backend "s3" {\n    bucket = "${BUCKET}"\n    key = ${hcl(`${name}.tfstate`)}\n  }\n}\n`
  const reads = NAMES.map((name, index) => remoteState(`r${index}`, hcl(`${name}.tfstate`)))
  const partners = [{ name: NAMES[0], version: '1.5.6', reads: 's3://states/**' }]
  return {
    files: {
      '.terraform-version': '1.5.6\n',
      'reader/main.tf': backend('reader') + reads.join(''),
      ...Object.fromEntries(NAMES.map((name) => [`${name}/main.tf`, backend(name) + VALIDATION])),
    },
    states: Object.fromEntries(['reader', ...NAMES].map((name) => [`${name}.tfstate`, stateOf('x', '1.5.6')])),
    config: `partners: ${JSON.stringify(partners)}`,
  }
}

let root: string
let assessment: Assessment
let requests: ReportRequest[]
beforeAll(async () => {
  const scanned = await scanFleet(hostileFleet())
  root = scanned.root
  assessment = scanned.assess('1.9.8')
  requests = [
    { assessment },
    {
      assessment,
      filter: { wave: ['2'], repo: ['live', ...NAMES.slice(0, 3)] },
      migration: migrationOf(assessment, NAMES[2]!, new Date()),
    },
    ...assessment.stacks.map(({ facts }) => ({ assessment, filter: { stack: [facts.id] } })),
  ]
})

describe('hostile names', () => {
  it('reach the JSON report unchanged', async () => {
    const { stacks, edges }: Report = JSON.parse(await render('json', { assessment }))
    expect(stacks.map(({ path }) => path).sort()).toEqual(['reader', ...NAMES].sort())
    expect(edges).toHaveLength(NAMES.length)
  })

  it.each(REPORT_FORMATS)('put no control character into %s', async (format) => {
    for (const request of requests) expect(CONTROLS.exec(await render(format, request))?.[0]).toBeUndefined()
  })

  it('put none into the gate’s summary or the patch’s, and the patch still applies', async () => {
    const { view } = assessment
    expect(describeGate(judgeGate(['blocked'], view, assessment))).not.toMatch(CONTROLS)
    const patched = await patchFleet(hostileFleet(), { wave: 2 })
    expect(Object.values(patched.pins).filter((pin) => pin === '1.9.8')).toHaveLength(NAMES.length)
    expect(describePatch(patched) + patched.patches[0]?.diff).not.toMatch(CONTROLS)
  })

  it.each(['md', 'notice'] as const)('make no markup in %s', async (format) => {
    for (const request of requests) {
      const nodes = await markdownNodes(await render(format, request))
      expect(nodes.filter(({ type }) => /^(link|image|inlineMath|thematicBreak)/.test(type ?? ''))).toEqual([])
      expect(nodes.filter(({ type, value }) => type === 'html' && !OWN_HTML.test(value?.trim() ?? ''))).toEqual([])
      for (const { children: rows = [] } of nodes.filter(({ type }) => type === 'table'))
        expect(new Set(rows.map(({ children }) => children?.length)).size).toBe(1)
    }
  })

  it.each(['html', 'svg'] as const)('make no element or handler in %s', async (format) => {
    for (const request of requests) {
      const text = await render(format, request)
      const elements = await htmlElements(text)
      expect(elements.filter(({ name }) => /^(img|script|b|i|hr)$/.test(name ?? ''))).toEqual([])
      expect(elements.flatMap(({ attrs = [] }) => attrs).filter(({ name }) => name.startsWith('on'))).toEqual([])
    }
    expect(await render(format, { assessment })).toMatch(/(&lt;|&#60;)img src=x onerror/)
  })

  it('stay inside the quoted labels of DOT and Mermaid', async () => {
    const [dot, mermaid] = [await render('dot', { assessment }), await render('mermaid', { assessment })]
    expect([dot, mermaid]).toEqual([expect.stringContaining('evil'), expect.stringContaining('evil')])
    expect(dot.replace(/"(?:[^"\\]|\\.)*"/g, '')).not.toContain('evil')
    expect(mermaid.replace(/"[^"`<\n]*(?:<br>[^"`<\n]*)*"/g, '')).not.toContain('evil')
  })

  it('start no formula in a spreadsheet, whether it splits at commas or semicolons', async () => {
    const csv = await render('csv', { assessment })
    const rows: string[][] = parse(csv)
    expect(rows.map(([name]) => name)).toContain("'=evil(1)")
    expect(parse(csv, { delimiter: [',', ';'] })).toEqual(rows)
    expect(rows.flat().filter((cell) => /^[=+\-@\t\r]/.test(cell))).toEqual([])
  })

  it('are one word in the commands to copy', async () => {
    for (const name of NAMES.filter((one) => !/\p{Cc}/u.test(one))) {
      const { id } = assessment.stacks.find(({ facts }) => facts.stack.code?.path === name)!.facts
      const nodes = await markdownNodes(await render('md', { assessment, filter: { stack: [id] } }))
      const script = nodes.flatMap(({ lang, value }) => (lang === 'sh' ? value : [])).join('\n')
      // Each block runs, although its checks fail on these stand-ins.
      const standIns = `terraform() { pwd >&3; }; aws() { printf '%s\\n' "$@" >&3; }; exit() { :; }; exec 3>&1`
      const output = execFileSync('bash', ['-c', `${standIns}\n${script}\n:`], {
        cwd: join(root, 'live'),
        encoding: 'utf8',
        env: { ...process.env, STATE_VERSION_ID: 'one' },
        stdio: 'pipe',
      })
      expect(output.split('\n')).toEqual(expect.arrayContaining([`--key=${name}.tfstate`, join(root, 'live', name)]))
      expect([...readdirSync(join(root, 'live')), ...readdirSync(join(root, 'live', name))]).not.toContain('evil')
    }
  })

  it('never change the structure of a Markdown document', async () => {
    const pieces = [...'`*_[]()<>|\\#-+=~!&$:" \n', '```', '1.', '    ', 'a', '</details>', 'http://a.example']
    const structureOf = async (text: string): Promise<(string | undefined)[]> => {
      const markdown = printMarkdown([
        heading(2, `a ${text}`),
        paragraph(text, ' z'),
        ...list([item(prose(`${text} and \`${text}\` z`))]),
        ...details(text, table(['a', 'b'], [[[code(text)], [text]]])),
        ...listing('sh', [text]),
      ])
      const nodes = (await markdownNodes(markdown)).filter(({ value }) => !/^<\/?code>$/.test(value ?? ''))
      return nodes.map(({ type }) => type).filter((type) => type !== 'text' && type !== 'inlineCode')
    }
    const expected = await structureOf('plain')
    const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((some) => some.join(''))
    await fc.assert(
      fc.asyncProperty(texts, async (text) => void expect(await structureOf(text)).toEqual(expected)),
      { seed: 1, numRuns: 400 },
    )
  }, 30_000)
})
