import escapeHtml from 'escape-html'
import { Marked } from 'marked'
import { anchorOf } from '@/lib/common/markdown'
import { docsHref } from './urls'

/**
 * A page of tfleet's own manual as HTML, with its links to other pages pointing into the dashboard. Screenshots and
 * links to other files of the repo are left out, since they are not served.
 */
export function renderDocsPage(markdown: string): { title: string; html: string } {
  let title = ''
  const marked = new Marked({
    renderer: {
      heading({ depth, text, tokens }) {
        if (depth === 1) title = text
        return depth === 1 ? '' : `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`
      },
      link({ href, tokens }) {
        const [, page, anchor] = /^([\w-]+)\.md(?:#(.*))?$/.exec(href) ?? []
        const served = page ? docsHref(page, anchor) : /^(#|https:)/.test(href) && href
        const label = this.parser.parseInline(tokens)
        return served ? `<a href="${escapeHtml(served)}">${label}</a>` : label
      },
      image: () => '',
      html: ({ text }) => escapeHtml(text),
    },
  })
  const html = marked.parse(markdown, { async: false })
  return { title, html }
}
