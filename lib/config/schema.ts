import * as z from 'zod'
import { unique } from '@/lib/common/collections'
import { messageOf } from '@/lib/common/errors'
import { parseExactProvider } from '@/lib/terraform/provider/address'
import { duration, exactRelease, filled, orSourceAlone, text, texts, webUrl } from './fields'
import { policyShape } from './policy'
import { templateFault, VARIANT } from './template'

const template = filled.superRefine((value, context) => {
  const message = templateFault(value)
  if (message) context.addIssue({ code: 'custom', message })
})
const templates = z
  .union([template, z.array(template)], { error: 'expected text, or a list of text' })
  .transform((value) => [value].flat())

const commands = z
  .strictObject({
    init: template.optional().describe('Sets up the backend, so that tfleet can check which state is selected'),
    plan: template.optional(),
    apply: template.optional(),
    folder: template.optional().describe('Where they run. Relative to the stack, or to the repo with a leading slash'),
    apply_on_merge: z.boolean().optional().describe('CI applies a change when it is merged'),
  })
  .refine(({ plan, apply }) => !apply || plan, 'give plan as well as apply')
  .refine(
    ({ plan, apply, apply_on_merge }) => !plan || apply || apply_on_merge,
    'give apply or apply_on_merge as well as plan',
  )
  .refine(({ apply, apply_on_merge }) => !(apply && apply_on_merge), 'give apply or apply_on_merge, not both')
  .refine(
    ({ folder }) => !folder?.includes(VARIANT),
    `folder cannot take ${VARIANT}; give each variant its own commands`,
  )

const stackSettings = {
  env: z.record(z.string(), text).default({}).describe('What get_env() sees. TF_VAR_ names set variables'),
  vars: z.record(z.string(), z.json()).default({}),
  var_files: templates.default([]).describe('Relative to the stack, or to the repo with a leading slash'),
  backend_files: templates.default([]).describe('Each file that exists makes one stack. Globs are allowed'),
  workspaces: texts.default([]),
  version: exactRelease.optional().describe('The version of stacks that pin none'),
  backend: z.strictObject({ bucket: template.optional(), key: template.optional() }).optional(),
  commands: commands.optional().describe('The repo’s own commands, which steps print in place of tfleet’s'),
  scan_only: texts.default([]).describe('Files, and names in env and vars, that no printed command may use'),
}

export const VARIANT_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u

const variantSettings = z.strictObject(stackSettings)
const variantName = z.string().regex(VARIANT_NAME, 'a name takes letters, digits, dots, dashes and underscores')

const variants = z
  .union([z.array(filled.pipe(variantName)), z.record(variantName, variantSettings.nullable())], {
    error: 'expected a list of names, or names with their settings',
  })
  .transform((value) => {
    const named = Array.isArray(value) ? unique(value).map((name) => [name, null] as const) : Object.entries(value)
    return named.map(([name, settings]) => ({ name, settings: settings ?? variantSettings.parse({}) }))
  })

const pathSettings = {
  ...stackSettings,
  variants: variants.optional().describe('The environments that one folder serves. Each is a stack of its own'),
}

const pathEntry = z.strictObject({
  match: texts,
  except: texts.default([]).describe('Folders that `match` selects, but that this entry should skip'),
  ...pathSettings,
})

const repo = z.strictObject({
  source: filled.describe('A folder or a git URL'),
  name: filled.optional(),
  ref: filled.optional().describe('For a git URL: the branch, tag or commit'),
  web_url: webUrl.optional().describe('Where people browse the repo, for links to evidence'),
  atlantis_file: filled.optional().describe('What the Atlantis server has as repo_config_file'),
  one_binary: z.boolean().default(false),
  exclude: texts.default([]),
  ...pathSettings,
  paths: z.array(pathEntry).optional(),
})

const state = z.strictObject({
  source: filled.describe('s3://BUCKET[/PREFIX], or BUCKET=DIR for a local copy'),
  name: filled.optional(),
  region: filled.optional(),
  profile: filled.optional(),
  role_arn: filled.optional(),
  external_id: filled.optional(),
  endpoint: webUrl.optional(),
  expected_owner: filled.pipe(z.string().regex(/^\d{12}$/, 'expected an account id of 12 digits')).optional(),
  include: texts.default([]),
  exclude: texts.default([]),
  concurrency: z.int().min(1).max(256).default(24),
})

const modules = z.strictObject({
  repos: texts.default([]).describe('Module repos to catalogue even if no stack uses them'),
  allowed_hosts: texts.default([]).describe('Hosts to fetch from, in addition to the default ones'),
  mirrors: z.record(z.string(), filled).default({}).describe('Maps a URL prefix to its replacement'),
  registries: z.record(z.string(), webUrl).default({}).describe('Maps a registry host to the URL that serves it'),
  offline: z.boolean().default(false),
})

const oidc = z
  .strictObject({
    issuer: webUrl,
    client_id: filled,
    client_auth_method: z
      .enum(['client_secret_post', 'client_secret_basic'])
      .optional()
      .describe('How the client secret is sent. By default, in a way that the provider offers'),
    return_after_sign_out: z
      .boolean()
      .default(false)
      .describe('The provider has /auth/signed-out as a URL to return to'),
    allowed_domains: texts.default([]),
    allowed_groups: texts.default([]),
    groups_claim: filled.default('groups'),
    scopes: texts.default(['openid', 'email', 'profile']),
  })
  .refine(
    (value) => value.allowed_domains.length + value.allowed_groups.length > 0,
    'give allowed_domains or allowed_groups',
  )

const addressRange = z.union(
  [z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()],
  'expected an address or a range such as 10.0.0.0/8',
)

const server = z.strictObject({
  url: webUrl.optional().describe('The address at which people open the dashboard'),
  oidc: oidc.optional(),
  trusted_proxy: z
    .strictObject({
      user_header: filled.pipe(z.string().regex(/^[\w-]+$/, 'expected a header name')),
      addresses: texts
        .pipe(z.array(addressRange).min(1, "give the proxy's addresses"))
        .describe('Where the proxy connects from. Its header is trusted only from these addresses'),
    })
    .optional(),
})

export const configFileSchema = z.strictObject({
  repos: z.array(orSourceAlone(repo)).default([]),
  states: z.array(orSourceAlone(state)).default([]),
  modules: modules.prefault({}),
  provider_schemas: z
    .record(z.string(), filled)
    .superRefine((files, context) => {
      for (const key of Object.keys(files)) {
        try {
          parseExactProvider(key)
        } catch (error) {
          context.addIssue({ code: 'custom', path: [key], message: messageOf(error) })
        }
      }
    })
    .default({})
    .describe('SOURCE@VERSION to a file with the output of `terraform providers schema -json`'),
  evidence: texts.default([]).describe('Files that `tfleet verify` wrote'),
  scan_interval: duration.prefault('15m'),
  server: server.prefault({}),
  ...policyShape,
})

export type ConfigFile = z.output<typeof configFileSchema>
export type RepoEntry = z.output<typeof repo>
export type StateEntry = z.output<typeof state>
export type ServerSettings = z.output<typeof server>
export type PathEntry = z.output<typeof pathEntry>
export type StackSettings = z.output<typeof variantSettings>

export function configJsonSchema(): Record<string, unknown> {
  const schema = z.toJSONSchema(configFileSchema, {
    io: 'input',
    override({ jsonSchema }) {
      const { items } = jsonSchema
      const isSourceList = typeof items === 'object' && !Array.isArray(items) && items.properties?.source
      if (isSourceList) jsonSchema.items = { anyOf: [{ type: 'string' }, items] }
    },
  })
  return { title: 'tfleet.yaml', ...schema }
}
