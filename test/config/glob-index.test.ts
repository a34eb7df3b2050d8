import { randomLcg } from 'd3'
import { expect, it } from 'vitest'
import { GlobIndex } from '@/lib/config/glob-index'
import { matchesAny } from '@/lib/config/globs'

const NAMES = ['app', 'app-1', 'net [dev]', 'live (old)', '.hidden', 'é', 'a.b', 's3:', '']
const PATTERNS = ['*', '**', 'app*', '*-1', 'a?p', '{app,é/a.b}', '[ab]pp', '.', '"app"', '\\*', 'net d']

it('finds exactly the entries that trying every glob finds', () => {
  const random = randomLcg(19)
  const pick = (items) => items[Math.floor(random() * items.length)]
  const pathOf = (parts) => Array.from({ length: pick([1, 2, 2, 3, 4]) }, () => pick(parts)).join('/')
  const entries = Array.from({ length: 400 }, () => [pathOf([...NAMES, ...PATTERNS]), pathOf(NAMES)].filter(Boolean))
  const index = new GlobIndex(entries, (globs) => globs)
  let matches = 0
  for (let round = 0; round < 300; round++) {
    const texts = [pathOf(NAMES), pathOf([...NAMES, 'net d', '*'])]
    const expected = entries.filter((globs) => texts.some((text) => matchesAny(globs, text)))
    expect(index.matching(texts), texts.join(' and ')).toEqual(expected)
    matches += expected.length
  }
  expect(matches).toBeGreaterThan(1000)
})
