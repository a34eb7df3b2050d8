// Writes the schema facts that tfleet ships, from the real providers. docs/providers.md says how to run it.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { required } from '@/lib/common/collections'
import { packageRoot } from '@/lib/common/package-root'
import { parseExactProvider } from '@/lib/terraform/provider/address'
import { packSchema } from '@/lib/terraform/provider/pack-schema'
import type { PackedSchema } from '@/lib/terraform/provider/schema'

const FOLDER = join(packageRoot(), 'lib/terraform/provider/shipped')
const BEST_COMPRESSION = 11

function terraform(
  directory: string,
  args: string[],
  env: Record<string, string> = {},
): Record<'stdout' | 'stderr', string> {
  const result = spawnSync(process.env.TERRAFORM ?? 'terraform', args, {
    cwd: directory,
    env: { ...process.env, CHECKPOINT_DISABLE: '1', ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  })
  if (result.status !== 0) throw result.error ?? new Error(result.stderr)
  return result
}

function readSchema(source: string, version: string, pluginDirectory: string | undefined): PackedSchema {
  const directory = mkdtempSync(join(tmpdir(), 'tfleet-schema-'))
  try {
    const settings = { terraform: { required_providers: { this: { source, version } } } }
    writeFileSync(join(directory, 'main.tf.json'), JSON.stringify(settings))
    terraform(directory, ['init', ...(pluginDirectory ? [`-plugin-dir=${resolve(pluginDirectory)}`] : [])])
    // Only the log says which protocol the provider chose.
    const { stdout, stderr } = terraform(directory, ['providers', 'schema', '-json'], { TF_LOG: 'debug' })
    const protocol = Number(required(/using plugin: version=(\d+)/.exec(stderr)?.[1], 'the protocol in the log'))
    return { ...packSchema(source, version, 'The output', stdout, BEST_COMPRESSION), protocol }
  } finally {
    rmSync(directory, { recursive: true, force: true })
  }
}

for (const argument of process.argv.slice(2)) {
  const [written = '', pluginDirectory] = argument.split('=')
  const { source, version } = parseExactProvider(written)
  const name = `${source.split('/').at(-1)}-${version.split('.')[0]}.json`
  writeFileSync(join(FOLDER, name), `${JSON.stringify(readSchema(source, version, pluginDirectory), null, 2)}\n`)
}

const files = readdirSync(FOLDER).filter((name) => name.endsWith('.json'))
const identifierOf = (file: string): string => file.replace(/\W|json$/g, '')
const index = [
  '// Written by scripts/write-provider-schemas.ts.',
  "import type { PackedSchema } from '../schema'",
  ...files.map((file) => `import ${identifierOf(file)} from './${file}' with { type: 'json' }`),
  '',
  'export const SHIPPED_SCHEMAS: readonly PackedSchema[] = [',
  ...files.map((file) => `  ${identifierOf(file)},`),
  ']\n',
]
writeFileSync(join(FOLDER, 'index.ts'), index.join('\n'))
