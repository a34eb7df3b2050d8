import { parse } from 'csv-parse/sync'
import { beforeAll, describe, expect, it } from 'vitest'
import * as z from 'zod'
import { type Report, reportJsonSchema } from '@/lib/reports/json-schema'
import type { ReportRequest } from '@/lib/reports/render'
import { migrationOf } from '@/lib/upgrades/migrations'
import type { Assessment } from '@/lib/upgrades/target'
import { MODULES, scanSample } from '../support/fleet'
import { assessStacks, requires, VALIDATION } from '../support/readiness'
import { render } from './reading'

const json = async (request: ReportRequest): Promise<Report> => JSON.parse(await render('json', request))

let small: Assessment
beforeAll(async () => {
  const modules = { vpc: { v1: { 'net/main.tf': requires('< 1.6') }, v2: { 'net/main.tf': requires('>= 1.0') } } }
  const call = `module "vpc" {\n  source = "git::${MODULES}/vpc.git//net?ref=v1"\n}\n`
  const stacks = {
    app: { version: '1.5.6', reads: ['network'], code: call },
    network: { pin: '1.5.7', writtenBy: '1.5.5', code: VALIDATION },
    old: {
      state: '{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "x", "resources": [',
      code: null,
    },
  }
  small = await assessStacks('1.9.8', stacks, { modules })
})

describe('the JSON report', () => {
  it('has the public shape', async () => {
    const report = await json({ assessment: small })
    const [app, network, old] = report.stacks.map(({ id }) => id)
    expect(report).toMatchObject({
      schemaVersion: 1,
      target: '1.9.8',
      stacks: [
        {
          repo: 'live',
          path: 'app',
          variant: null,
          source: null,
          modules: [{ address: 'module.vpc', url: `${MODULES}/vpc.git`, subdir: 'net', ref: 'v1', nearestRef: 'v2' }],
          verdict: 'needs-work',
        },
        {
          backend: { bucket: 'states', key: 'network.tfstate' },
          tool: 'terraform',
          version: '1.5.7',
          pinnedVersion: '1.5.7',
          stateVersion: '1.5.5',
          verdict: 'blocked',
        },
        { repo: null, path: null, variant: null, pinnedVersion: null, verdict: 'unverified' },
      ],
      edges: [{ consumer: app, producer: network, kind: 'remote-state', status: 'ok' }],
      plan: {
        waves: [{ steps: [{ stack: app, from: '1.5.6', to: '1.9.8', group: null }] }, { steps: [{ stack: network }] }],
        unplanned: [{ stack: old, reason: expect.any(String) }],
      },
    })
    expect(report.stacks[1]?.findings[0]).toMatchObject({ rule: 'reader-breaks', severity: 'blocker', related: [app] })
    expect(report.problems.map(({ subject }) => subject)).toContain('s3://states/old.tfstate')
  })

  it('keeps a wave at its own index under a filter', async () => {
    const { plan, stacks, edges } = await json({ assessment: small, filter: { wave: ['2'] } })
    expect([plan.waves.map(({ steps }) => steps.length), stacks.length, edges.length]).toEqual([[0, 1], 1, 1])
  })

  it('agrees with its schema, which names every field that it has', async () => {
    const schema = z.fromJSONSchema(reportJsonSchema())
    const closed = JSON.parse(JSON.stringify(reportJsonSchema()), (_, node) =>
      node?.type === 'object' && node.properties ? { ...node, additionalProperties: false } : node,
    )
    const sample = (await scanSample()).assess('1.9.8')
    const migration = migrationOf(sample, 'Spring', new Date())
    for (const request of [{ assessment: small }, { assessment: sample, migration }]) {
      const report = await json(request)
      expect(z.fromJSONSchema(closed).safeParse(report).error).toBeUndefined()
      expect(schema.safeParse({ ...report, addedLater: 1 }).success).toBe(true)
      expect(schema.safeParse({ ...report, stacks: [{ ...report.stacks[0], verdict: 'fine' }] }).success).toBe(false)
    }
  }, 60_000)
})

describe('the CSV report', () => {
  it('has a row for each stack, with its reason and its route', async () => {
    expect(parse(await render('csv', { assessment: small }), { columns: true })).toMatchObject([
      { name: 'app', verdict: 'needs-work', blockers: 'required-version', waves: '1', route: '1.9.8', producers: '1' },
      {
        name: 'network',
        version: '1.5.7',
        state_version: '1.5.5',
        remedy: expect.stringContaining('1.5.7'),
        readers: '1',
      },
      { name: 'old', repo: '', state: 's3://states/old.tfstate', waves: '', not_planned: expect.stringMatching(/./) },
    ])
  })
})
