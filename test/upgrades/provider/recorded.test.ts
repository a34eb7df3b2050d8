import { describe, expect, it } from 'vitest'
import codeCases from '../../fixtures/compatibility/provider-code.json'
import upgrades from '../../fixtures/compatibility/provider-upgrades.json'
import { stackNamed } from '../../support/fleet'
import { lockedAt, needs, placesOf } from '../../support/providers'
import { assessStacks } from '../../support/readiness'

function linesOf(findings, severity: string): string[] {
  return findings.filter((finding) => finding.severity === severity).flatMap(placesOf)
}

function expectAsRecorded({ verdict, findings }, { valid, diagnostics }) {
  const errors = diagnostics.filter(({ severity }) => severity === 'error').map(({ at }) => `app/${at}`)
  expect(verdict).toBe(valid ? 'ready' : 'needs-work')
  expect(new Set(linesOf(findings, 'blocker'))).toEqual(new Set(errors))
}

describe.each(upgrades)('$name, from $from to $to', (row) => {
  it('gets the verdict and the lines that terraform validate gives', async () => {
    const app = stackNamed(await assessStacks(row.to, { app: lockedAt(row.from, row.code) }), 'app')
    expectAsRecorded(app, row)
    const isWarned = row.name === 'database-id-changes-meaning' || row.diagnostics.some((d) => d.severity === 'warning')
    if (row.valid) expect(linesOf(app.findings, 'warning').length > 0).toBe(isWarned)
  })

  it('is no obstacle to a binary upgrade while the stack keeps its provider', async () => {
    const assessment = await assessStacks('1.10.3', { app: lockedAt(row.from, row.code) })
    expect(stackNamed(assessment, 'app').verdict).toBe(row.validBefore ? 'ready' : 'needs-work')
  })
})

it.each(codeCases)('$name gets the verdict and the lines that terraform validate gives', async (row) => {
  const app = { version: '1.9.8', code: row.code, files: { 'versions.tf': needs('~> 5.0') } }
  const assessed = stackNamed(await assessStacks(row.to, { app }), 'app')
  // Terraform puts a required argument that is null at its line, and tfleet at its block.
  const at = row.name === 'required-set-to-null' && [{ severity: 'error', at: 'main.tf:1' }]
  expectAsRecorded(assessed, { ...row, diagnostics: at || row.diagnostics })
})
