import * as z from 'zod'
import { policySchema, type Policy } from '@/lib/config/policy'
import type { Outline } from '@/lib/terraform/module/outline'
import type { Fleet, Forecast, ModuleRepo, Problem, StackCode, StateObject } from './model'
import { READER_VERSION } from './reader-version'

/** Data that the same reader made on the server. Only the fields that tell it from something else are checked. */
function readerOutput<Value>(shape: z.ZodRawShape): z.ZodType<Value> {
  const schema = z.object(shape)
  return z.custom<Value>((value) => schema.safeParse(value).success)
}

const list = z.array(z.unknown())

/** What a dashboard gives `tfleet check --state https://DASHBOARD`: its last scan, which holds no value. */
export const summariesSchema = z.object({
  readerVersion: z.literal(READER_VERSION),
  sources: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(['repo', 'bucket', 'modules']),
      readAt: z.iso.datetime({ offset: true }).nullable(),
      error: z.string().nullable(),
      commit: z.string().nullable(),
      browseUrl: z.url({ protocol: /^https?$/ }).nullable(),
      coverage: z
        .object({ bucket: z.string(), prefix: z.string(), include: z.array(z.string()), exclude: z.array(z.string()) })
        .nullable(),
    }),
  ),
  states: z.array(
    readerOutput<StateObject>({
      source: z.string(),
      bucket: z.string(),
      key: z.string(),
      summary: z.object({ resources: list, reads: list }).nullable(),
    }),
  ),
  code: z.array(readerOutput<StackCode>({ repo: z.string(), path: z.string(), reads: list, dependencies: list })),
  /** Why folders that may be stacks gave none. */
  unreadFolders: z.array(readerOutput<Problem>({ message: z.string() })),
  outlines: z.array(z.tuple([z.string(), readerOutput<Outline>({ outputs: list, resources: list, calls: list })])),
  forecasts: z.array(z.tuple([z.string(), z.custom<Forecast>(Array.isArray)])),
  moduleRepos: z.array(readerOutput<ModuleRepo>({ id: z.string(), tags: list })),
  policy: policySchema
    .pick({ partners: true, unknown_readers: true, attestations: true, retired: true, waivers: true })
    .extend({ stale_after: z.number(), one_binary_repos: z.array(z.string()) }),
})

export type Summaries = z.output<typeof summariesSchema>

export function summariesOf(fleet: Fleet, policy: Policy): Summaries {
  const { partners, unknown_readers, attestations, retired, waivers, stale_after, one_binary_repos } = policy
  return {
    readerVersion: READER_VERSION,
    sources: fleet.sources,
    states: fleet.stacks.flatMap(({ state }) => state ?? []),
    code: fleet.stacks.flatMap(({ code }) => code ?? []),
    unreadFolders: fleet.problems.filter(({ kind, stacks }) => kind === 'unreadable-code' && stacks.length === 0),
    outlines: [...fleet.outlines],
    forecasts: [...fleet.forecasts],
    moduleRepos: fleet.moduleRepos,
    policy: { partners, unknown_readers, attestations, retired, waivers, stale_after, one_binary_repos },
  }
}
