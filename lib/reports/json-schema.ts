import * as z from 'zod'
import { SEVERITIES, VERDICTS } from '@/lib/upgrades/verdicts'

const stackId = z.string().describe('The id of a stack')
const release = z.string().describe('As on the command line: 1.9.8 or tofu-1.9.1')
const text = z.string().nullable()

const moduleRef = z.object({
  url: z.string().describe('The source as written, without git::, credentials, the subfolder and the query'),
  subdir: text,
  ref: text.describe('The git ref, or the version constraint of a registry module'),
  nearestRef: text.describe('The first tag from ref on that allows the target'),
})

const finding = z.object({
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  message: z.string(),
  remedy: z.string(),
  related: z.array(z.string()).describe('Stack ids, or partner:NAME'),
  addresses: z.array(z.string()).describe('The objects that would be destroyed'),
  waiver: text.describe('The lines of tfleet.yaml that accept that loss'),
  evidence: z.array(z.string()).describe('FILE:LINE in the live repo, REPO@REF/FILE:LINE in a module, or an s3:// URL'),
  waived: z
    .object({ severity: z.enum(SEVERITIES), reason: z.string(), expires: text })
    .nullable()
    .describe('A waived finding counts as a note; this holds the severity that it would have'),
})

const stack = z.object({
  id: z.string().describe('The same from one scan to the next'),
  name: z.string(),
  repo: text.describe('Null for a state without code'),
  path: text,
  variant: text.describe('The workspace or backend file, where one folder is several stacks'),
  backend: z.object({ bucket: z.string(), key: z.string() }).nullable(),
  source: moduleRef.nullable().describe('Terragrunt’s terraform.source'),
  modules: z.array(moduleRef.extend({ address: z.string() })).describe('Git and registry module calls'),
  providers: z.array(
    z.object({
      source: z.string().describe('NAMESPACE/NAME on the public registries, else with the host'),
      locked: text.describe('By the lock file’s entry for the registry of the stack’s tool'),
      constraints: z.array(z.string()).describe('Of the stack and all of its modules'),
    }),
  ),
  tool: z.enum(['terraform', 'opentofu']).nullable(),
  version: text.describe('The pin, else the attested version, else the state’s, which is only a lower bound'),
  current: text.describe('The version of what the target names: the binary, a provider or a module'),
  versionBasis: z.enum(['pin', 'attested', 'state']).nullable(),
  pinnedVersion: text,
  stateVersion: text,
  environment: text,
  owners: z.array(z.string()),
  verdict: z.enum(VERDICTS),
  codeVerdict: z.enum(VERDICTS).describe('The verdict without gaps about unread state and unknown current versions'),
  proof: z.enum(['none', 'validated']).describe('What a real binary has confirmed for this target and this code'),
  findings: z.array(finding),
})

const edge = z.object({
  consumer: stackId,
  producer: stackId,
  kind: z.enum(['remote-state', 'dependency']),
  status: z.enum(['ok', 'broken', 'unknown']).describe('As of today'),
  certainty: z.enum(['certain', 'probable']).describe('probable: the only known state that fits a partly known read'),
  outputs: z
    .array(z.string())
    .nullable()
    .describe('The producer’s outputs that the consumer uses; null if not all are known'),
})

const step = z.object({
  id: z.string(),
  stack: stackId,
  from: release,
  to: release,
  group: text.describe('The stacks of a group must all switch binaries before any of them applies'),
  purpose: z.enum(['target', 'required-stop', 'advised-stop', 'unblock', 'repair']),
  reason: z.string(),
  waitsFor: z.array(z.string()).describe('The readers that must be upgraded first: stack ids, or partner:NAME'),
  actions: z.array(z.string()),
  addresses: z.array(z.string()).describe('The objects that its module upgrades can destroy'),
  gaps: z.array(z.object({ rule: z.string(), message: z.string() })).describe('As of today, also in a saved migration'),
  progress: z
    .object({
      status: z.enum(['todo', 'pinned', 'confirmed', 'gone']),
      done: z.boolean().describe('False for a stack that has left the fleet'),
      warnings: z.array(z.string()),
      waitsFor: z.array(z.string()).describe('Those of the step’s waits that are not over'),
    })
    .nullable()
    .describe('Null without a saved migration'),
})

const plan = z.object({
  migration: z.object({ name: z.string(), createdAt: z.string() }).nullable(),
  releases: z
    .array(z.object({ repo: z.string(), from: z.string(), tag: z.string(), constraint: z.string() }))
    .describe('Module tags to release before the first wave'),
  waves: z.array(
    z.object({
      number: z.int().positive(),
      requests: z
        .array(
          z.object({ partner: z.string(), from: release, to: release, stacks: z.array(stackId), done: z.boolean() }),
        )
        .describe('What partners must confirm before the wave starts'),
      steps: z.array(step),
    }),
  ),
  unplanned: z.array(z.object({ stack: stackId, reason: z.string() })),
  notes: z.array(z.string()),
})

const report = z
  .object({
    schemaVersion: z.literal(1),
    target: release,
    generatedAt: z.string().describe('ISO 8601'),
    sample: z.boolean().describe('True for the generated sample fleet'),
    filter: text.describe('What the report is limited to; null for the whole fleet'),
    summary: z.record(z.enum(VERDICTS), z.int().nonnegative()).describe('The number of stacks with each verdict'),
    stacks: z.array(stack),
    edges: z.array(edge).describe('With a filter: the edges whose reader or producer is among the stacks'),
    partners: z
      .array(z.object({ name: z.string(), version: release.nullable(), reads: z.array(stackId) }))
      .describe('Readers outside the fleet. With a filter: those that read one of the stacks'),
    plan,
    problems: z
      .array(
        z.object({
          subject: z.string(),
          message: z.string(),
          kind: z.string(),
          remedy: z.string(),
          stacks: z.array(stackId),
        }),
      )
      .describe('What could not be read or resolved'),
    notices: z.array(z.string()),
  })
  .meta({ title: 'tfleet report' })

/** Import these with `import type`: writing a report does not need the schema. */
export type Report = z.infer<typeof report>
export type ReportStack = z.infer<typeof stack>
export type ReportStep = z.infer<typeof step>
export type ModuleRef = z.infer<typeof moduleRef>

/** The JSON Schema of `--format json`. It admits unknown fields, as later releases may add some. */
export function reportJsonSchema(): Record<string, unknown> {
  return z.toJSONSchema(report, { io: 'input' })
}
