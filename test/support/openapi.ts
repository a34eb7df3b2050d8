import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import * as z from 'zod'
import type { Route } from './routes'

export const OPENAPI = parse(readFileSync('schemas/openapi.yaml', 'utf8'))

export function documentedRoutes(): Route[] {
  return Object.entries<object>(OPENAPI.paths).flatMap(([path, item]) =>
    Object.keys(item)
      .filter((key) => key !== 'parameters')
      .map((method) => ({ method: method.toUpperCase(), path })),
  )
}

/** What the document says that the JSON body of this answer is. */
export function bodySchemaOf({ method, path }: Route, status: number): z.ZodType {
  const { responses } = OPENAPI.paths[path][method.toLowerCase()]
  const { schema } = resolved(responses[status] ?? responses.default).content['application/json']
  return z.fromJSONSchema(schema)
}

function resolved(value: object) {
  const follow = (reference: string) =>
    reference.startsWith('#')
      ? resolved(
          reference
            .split('/')
            .slice(1)
            .reduce((parent, key) => parent[key], OPENAPI),
        )
      : JSON.parse(readFileSync(join('schemas', reference), 'utf8'))
  return JSON.parse(JSON.stringify(value), (_, inner) => (inner?.$ref ? follow(inner.$ref) : inner))
}
