import { writeFileSync } from 'node:fs'
import { publishedSchemas } from './published-schemas'

for (const [path, schema] of Object.entries(publishedSchemas())) {
  writeFileSync(path, `${JSON.stringify(schema, null, 2)}\n`)
}
