import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { FILTER_NAMES } from '@/lib/reports/filter'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { PUBLIC_ROUTES } from '@/lib/server/front'
import { publishedSchemas } from '@/scripts/published-schemas'
import { documentedRoutes, OPENAPI } from '../support/openapi'
import { appRoutes, type Route } from '../support/routes'

const namesOf = (routes: Route[]) => routes.map(({ method, path }) => `${method} ${path}`).sort()

it.each(Object.entries(publishedSchemas()))('%s is as `npm run schemas` writes it', (path, schema) => {
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(schema)
})

it('documents every API route, and no other', () => {
  const served = [...appRoutes(), ...PUBLIC_ROUTES.map((path) => ({ method: 'GET', path }))]
  expect(namesOf(documentedRoutes())).toEqual(namesOf(served.filter(({ path }) => path.startsWith('/api/'))))
})

it('documents every format and filter', () => {
  expect(OPENAPI.paths['/api/v1/report'].get.parameters[2].schema.enum).toEqual(REPORT_FORMATS)
  expect(OPENAPI.components.parameters.filter.schema.propertyNames.enum).toEqual(FILTER_NAMES)
})

it('has the pages’ copy of the code answer every API route', () => {
  const imports = readFileSync('app/api/in-pages.ts', 'utf8')
  for (const { method, path } of appRoutes().filter(({ path }) => path.startsWith('/api/'))) {
    const folder = path.replace(/\{(\w+)\}/g, '[$1]')
    expect(imports).toContain(`'.${folder.slice('/api'.length)}/route'`)
    expect(readFileSync(`app${folder}/route.ts`, 'utf8')).toContain(`'${method} ${folder}'`)
  }
})
