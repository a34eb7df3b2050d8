import { configJsonSchema } from '@/lib/config/schema'
import { evidenceJsonSchema } from '@/lib/fleet/validation'
import { reportJsonSchema } from '@/lib/reports/json-schema'

/** The generated files of schemas/, by path. */
export function publishedSchemas(): Record<string, object> {
  return {
    'schemas/tfleet.schema.json': configJsonSchema(),
    'schemas/report.schema.json': reportJsonSchema(),
    'schemas/evidence.schema.json': evidenceJsonSchema(),
  }
}
