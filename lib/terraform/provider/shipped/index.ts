// Written by scripts/write-provider-schemas.ts.
import type { PackedSchema } from '../schema'
import aws3 from './aws-3.json' with { type: 'json' }
import aws4 from './aws-4.json' with { type: 'json' }
import aws5 from './aws-5.json' with { type: 'json' }
import aws6 from './aws-6.json' with { type: 'json' }
import azurerm3 from './azurerm-3.json' with { type: 'json' }
import azurerm4 from './azurerm-4.json' with { type: 'json' }
import google5 from './google-5.json' with { type: 'json' }
import google6 from './google-6.json' with { type: 'json' }
import google7 from './google-7.json' with { type: 'json' }

export const SHIPPED_SCHEMAS: readonly PackedSchema[] = [
  aws3,
  aws4,
  aws5,
  aws6,
  azurerm3,
  azurerm4,
  google5,
  google6,
  google7,
]
