import { expect, it } from 'vitest'
import { docsIn } from '@/lib/common/docs'
import { docsDirectory } from '@/lib/common/package-root'
import { renderDocsPage } from '@/lib/dashboard/docs-page'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { RULES } from '@/lib/upgrades'

const docs = docsIn(docsDirectory())

it.each([
  ['rules', RULES.map(({ id }) => id)],
  ['compatibility', Object.keys(READ_RULES)],
])('has a section of %s for every link from a finding', (page, anchors) => {
  const { html } = renderDocsPage(docs(page)!)
  expect(anchors.filter((anchor) => !html.includes(`id="${anchor}"`))).toEqual([])
})

it('links to other pages in the dashboard, and to nothing that is not served', () => {
  expect(renderDocsPage('# Title\n\n[a](rules.md#waivers) [b](../schemas) ![c](images/c.png)<b>')).toEqual({
    title: 'Title',
    html: '<p><a href="/docs/rules#waivers">a</a> b &lt;b&gt;</p>\n',
  })
})

it.each(['nothing', '../README', 'images', 'rules\0'])('has no page called %j', (page) => {
  expect(docs(page)).toBeNull()
})
