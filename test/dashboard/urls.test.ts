import { describe, expect, it } from 'vitest'
import { pageHolding, paginate } from '@/lib/dashboard/paging'
import { hrefOf, migrationFile, moduleParam, tagsHref, toSearchParams, withTarget } from '@/lib/dashboard/urls'

const queryOf = (href) => new URL(href, 'http://localhost').searchParams

describe('links', () => {
  it('keep a name whole, whatever it holds', () => {
    const owner = 'a&b=c #d?e%20/ü'
    expect(queryOf(withTarget(hrefOf('/stacks', { owner }), '1.9')).get('owner')).toBe(owner)
  })

  it('change some parameters and keep the rest', () => {
    const params = toSearchParams({ repo: ['a', 'b'], page: '3', q: 'x' })
    expect(hrefOf('', { page: null, q: '', sort: '-name' }, params)).toBe('?repo=a&repo=b&sort=-name')
    expect(hrefOf('', { page: null }, new URLSearchParams('page=2'))).toBe('?')
  })

  it('carry the target over, unless they name their own', () => {
    expect(withTarget('/sources#problems', '1.9')).toBe('/sources?target=1.9#problems')
    expect(withTarget('/plan?target=1.7.5', '1.9')).toBe('/plan?target=1.7.5')
    expect(withTarget('/plan', null)).toBe('/plan')
  })

  it.each([null, '', 'modules/vpc'])('tell the module %j from the others', (module) => {
    expect(moduleParam(queryOf(tagsHref('example.com/repo', module)))).toBe(module)
  })

  it.each([
    ['Q3: to 1.9.8', 'plan-q3-to-1.9.8.json'],
    ['--x; rm -rf $(y) ../..', 'plan-x-rm-rf-y.json'],
    ['移行', 'plan.json'],
  ])('give the migration %s a file name that a shell leaves alone', (name, file) => {
    expect(migrationFile(name)).toBe(file)
  })
})

describe('paging', () => {
  const letters = [...'abcde']

  it.each([
    [null, 'ab'],
    ['2', 'cd'],
    ['99', 'e'],
    ['Infinity', 'e'],
    ['-1', 'ab'],
    ['two', 'ab'],
  ])('gives the nearest page to %s', (asked, items) => {
    expect(paginate(letters, asked, 2).items.join('')).toBe(items)
  })

  it('finds the page of every item', () => {
    for (const [index, letter] of letters.entries())
      expect(paginate(letters, pageHolding(index, 2), 2).items).toContain(letter)
  })
})
