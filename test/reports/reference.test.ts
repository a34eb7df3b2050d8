import { expect, it } from 'vitest'
import { docsIn } from '@/lib/common/docs'
import { anchorOf } from '@/lib/common/markdown'
import { docsDirectory } from '@/lib/common/package-root'
import { renderReport } from '@/lib/reports/render'
import { splitAtCause } from '@/lib/terraform/compatibility/state-reads'
import { scanSample } from '../support/fleet'

const docs = docsIn(docsDirectory())
const report = async (format, filter = {}) =>
  (await renderReport(format, { assessment: (await scanSample()).assess('1.9.8'), filter, docs })).body
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found)

it.each([{}, { stack: ['dev/billing'] }])(
  'links rules and causes to entries in the report itself: %j',
  async (filter) => {
    const [markdown, html] = [await report('md', filter), await report('html', filter)]
    for (const [links, anchors] of [
      [all(markdown, /\]\(#(.+?)\)/g), all(markdown, /^#+ (.+)$/gm).map(anchorOf)],
      [all(html, /href="#(.+?)"/g), all(html, / id="(.+?)"/g)],
    ]) {
      expect(links).toEqual(expect.arrayContaining(['rule-broken-read', 'cause-validation-results']))
      expect(anchors).toEqual(expect.arrayContaining(links))
    }
    expect(markdown).toMatch(/### Rule: broken-read\n\nA read fails today[^#]*\*\*Remedy:\*\* upgrade the reader/)
    expect(markdown).toMatch(/### Cause: validation results\n\nThe state has the result of a variable `validation`/)
  },
)

it('leaves the terminal report as it is', async () => {
  const assessment = (await scanSample()).assess('1.9.8')
  expect(await report('text')).toBe((await renderReport('text', { assessment })).body)
})

it('does not take a name for a cause', () => {
  expect(splitAtCause('`state format 4` is dormant.')).toBeNull()
})
