import { lexer, type Token } from 'marked'

/** The anchor that GitHub gives a heading. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')
}

/** The blocks below each heading of a page, up to the next heading, by its anchor. */
export function sectionsOf(markdown: string): Map<string, Token[]> {
  const sections = new Map<string, Token[]>()
  let section: Token[] = []
  for (const token of lexer(markdown)) {
    if (token.type === 'heading') sections.set(anchorOf(String(token.text)), (section = []))
    else if (token.type !== 'space') section.push(token)
  }
  return sections
}
