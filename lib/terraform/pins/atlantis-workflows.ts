import * as z from 'zod'
import { backendConfigIn } from '../init-flags'

const commandSchema = z.union([z.string(), z.object({ command: z.string() }).transform(({ command }) => command)])
const stepSchema = z.object({
  init: z.object({ extra_args: z.array(z.string()).nullish() }).nullish(),
  run: commandSchema.nullish(),
  env: z.object({ name: z.string(), value: z.string().nullish() }).nullish(),
})
/** A step may also be a bare word, such as `plan`. */
const stageSchema = z.object({ steps: z.array(stepSchema.catch({})).nullish() }).nullish()

export const workflowsSchema = z
  .record(z.string(), z.object({ plan: stageSchema, apply: stageSchema }).nullish())
  .nullish()

/** What a custom workflow passes to `init` as `-backend-config`. */
export function backendConfigOf(workflows: z.infer<typeof workflowsSchema>, name: string): string[] {
  const workflow = workflows && Object.hasOwn(workflows, name) ? workflows[name] : null
  return [workflow?.plan, workflow?.apply]
    .flatMap((stage) => stage?.steps ?? [])
    .flatMap(({ init, run, env }) => [init?.extra_args?.join(' '), run, env?.name === 'TF_CLI_ARGS_init' && env.value])
    .flatMap((commandLine) => (commandLine ? backendConfigIn(commandLine) : []))
}
