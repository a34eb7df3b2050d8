// Writes the attributes that some providers mark as sensitive. docs/development.md says how to run it.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { packageRoot } from '@/lib/common/package-root'

const blockSchema = z.object({
  attributes: z.record(z.string(), z.object({ sensitive: z.boolean().optional() })).default({}),
  get block_types() {
    return z.record(z.string(), z.object({ block: blockSchema })).optional()
  },
})
const typesSchema = z.record(z.string(), z.object({ block: blockSchema })).default({})
const outputSchema = z.object({
  provider_schemas: z.record(z.string(), z.object({ resource_schemas: typesSchema, data_source_schemas: typesSchema })),
})

function sensitivePaths({ attributes, block_types = {} }: z.infer<typeof blockSchema>): string[] {
  return [
    ...Object.keys(attributes).filter((name) => attributes[name]?.sensitive),
    ...Object.entries(block_types).flatMap(([name, { block }]) =>
      sensitivePaths(block).map((path) => `${name}.${path}`),
    ),
  ]
}

const table: Record<string, string> = {}
for (const file of process.argv.slice(2)) {
  for (const schemas of Object.values(outputSchema.parse(JSON.parse(readFileSync(file, 'utf8'))).provider_schemas)) {
    const dataSources = Object.entries(schemas.data_source_schemas).map(([type, one]) => [`data.${type}`, one] as const)
    for (const [type, { block }] of [...Object.entries(schemas.resource_schemas), ...dataSources]) {
      const paths = sensitivePaths(block)
      if (paths.length > 0) table[type] = paths.join(' ')
    }
  }
}
const path = join(packageRoot(), 'lib/terraform/provider/sensitive-attributes.json')
writeFileSync(path, `${JSON.stringify(table, Object.keys(table).sort(), 2)}\n`)
