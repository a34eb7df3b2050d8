import { configJsonSchema } from '@/lib/config/schema'
import { reportJsonSchema } from '@/lib/reports/json-schema'

/** The generated files of schemas/, by path. */
export function publishedSchemas(): Record<string, object> {
  return { 'schemas/tfleet.schema.json': configJsonSchema(), 'schemas/report.schema.json': reportJsonSchema() }
}
