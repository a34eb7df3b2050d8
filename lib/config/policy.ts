import * as z from 'zod'
import { date, duration, exactRelease, filled, target, texts } from './fields'

const stacks = texts.describe('Globs over stack names, paths, ids or s3:// URLs')
const s3Urls = texts.pipe(z.array(z.string().startsWith('s3://', 'expected s3://BUCKET/…')))

const waiver = z.strictObject({
  rule: filled,
  stacks,
  related: texts.default([]).describe('The readers or producers that the waiver covers, by exact name or id'),
  addresses: texts.optional().describe('The objects that a waiver for destroyed objects covers, by exact address'),
  reason: filled,
  expires: date.optional(),
})

const plan = z.strictObject({
  scope: stacks.optional(),
  holds: z.array(z.strictObject({ stacks, reason: filled, until: date.optional() })).default([]),
  max_wave_size: z.int().positive().optional(),
  environment_order: texts.default([]),
  advised_stops: z
    .boolean()
    .default(false)
    .describe('Also upgrade to 0.12, 0.13 and 0.14 in turn, as HashiCorp advises'),
  releases: z
    .array(exactRelease)
    .optional()
    .describe('The only releases that the plan may use as intermediate versions'),
})

/** The part of tfleet.yaml that shapes verdicts and plans. It is stored with each scan, so it holds no secret. */
export const policyShape = {
  target: target.optional().describe('The default target, such as 1.9.8, 1.10 or tofu-1.9.1'),
  environments: z.record(z.string(), stacks).default({}).describe('The stacks of each environment, by its name'),
  partners: z
    .array(z.strictObject({ name: filled, version: exactRelease.optional(), reads: s3Urls }))
    .default([])
    .describe('Readers outside the fleet'),
  unknown_readers: s3Urls.default([]).describe('Buckets or prefixes that unknown parties read'),
  waivers: z.array(waiver).default([]),
  attestations: z.array(z.strictObject({ stacks, version: exactRelease, date })).default([]),
  retired: stacks.default([]).describe('States without code that are no longer in use'),
  dormant_after: duration.prefault('180d'),
  stale_after: duration.prefault('7d'),
  plan: plan.prefault({}),
}

export const policySchema = z.object(policyShape)

export type Policy = z.output<typeof policySchema> & {
  /** Repos whose units all run on one binary, so that a consumer's version fetches its dependencies' outputs. */
  one_binary_repos: string[]
}

export type Waiver = z.output<typeof waiver>

export function defaultPolicy(): Policy {
  return { ...policySchema.parse({}), one_binary_repos: [] }
}
