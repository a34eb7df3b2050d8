import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { build, type BuildOptions } from 'esbuild'
import { packageRoot } from '@/lib/common/package-root'

/** CommonJS libraries call `require`, which an ES module lacks. */
const DEFINE_REQUIRE = `import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);`

export const BUNDLING: BuildOptions = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  banner: { js: DEFINE_REQUIRE },
  logLevel: 'error',
}

export interface Bundle {
  entry: string
  /** The files that went into it. */
  inputs: string[]
}

/** The folder must lie inside the package, where the bundle finds migrations and PGlite. */
export async function bundleCli(directory: string): Promise<Bundle> {
  const { metafile } = await build({
    ...BUNDLING,
    metafile: true,
    absWorkingDir: packageRoot(),
    entryPoints: { tfleet: 'lib/cli/main.ts' },
    outdir: directory,
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    // Less text to parse at each start. Names are kept, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    external: ['@electric-sql/pglite', 'pg-native'],
    // Its main file is UMD, whose calls of `require` no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  })
  const entry = join(directory, 'tfleet.js')
  chmodSync(entry, 0o755)
  return { entry, inputs: Object.keys(metafile.inputs) }
}
