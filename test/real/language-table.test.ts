import { expect, it } from 'vitest'
import { ACCEPTED_NAMES } from '@/lib/terraform/compatibility/names'
import { compareWithTable } from '@/scripts/language/check-names'
import { RealBinary } from '@/scripts/language/real-binary'
import { toolPath } from '../support/tools'

/** Each of these kinds shares one sample. scripts/language/check-table.ts checks the rest. */
const NAMES = [...ACCEPTED_NAMES.keys()].filter((name) => /^(function:|backend:(s3|gcs|azurerm)\b)/.test(name))

it.each([
  ['terraform-0.13.7', 'terraform'],
  ['terraform-1.9.8', 'terraform'],
  ['opentofu-1.9.1', 'tofu'],
])('%s accepts the functions and backend arguments that the table says, and no others', (tool, program) => {
  const { checked, disagreements } = compareWithTable(new RealBinary(toolPath(tool, program)), NAMES)
  expect(disagreements).toEqual([])
  expect(checked).toBeGreaterThan(200)
})
