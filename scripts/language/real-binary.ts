import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { type Release, release } from '@/lib/terraform/version'

export type Files = Record<string, string>

const TIME_LIMIT_MS = 120_000
const INIT = ['init', '-no-color', '-input=false', '-plugin-dir=.no-providers']
const NETWORK_BACKEND =
  /\bcloud\s*\{|"(artifactory|atlas|azure|azurerm|consul|cos|etcd|etcdv3|gcs|http|kubernetes|manta|oci|oss|pg|remote|s3|swift)"/
const ENVIRONMENT = { CHECKPOINT_DISABLE: '1', AWS_EC2_METADATA_DISABLED: 'true', TF_IN_AUTOMATION: '1' }

export function writeFiles(folder: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** A real Terraform or OpenTofu. It gets no credentials, and installs no provider. */
export class RealBinary {
  readonly release: Release
  private readonly outputs = new Map<string, string>()

  /** @param results a folder that keeps what the binary printed, so that nothing is run twice */
  constructor(
    private readonly path: string,
    private readonly results?: string,
  ) {
    const [, name, version] = /^(Terraform|OpenTofu) v(\S+)/.exec(this.run({}, [['version']])) ?? []
    if (!version) throw new Error(`${path} is neither Terraform nor OpenTofu.`)
    this.release = release(name === 'OpenTofu' ? 'opentofu' : 'terraform', version)
  }

  /** What `validate` prints, after `init` if there may be modules to install. */
  validate(files: Files): string {
    const hasModules = Object.values(files).some((text) => /\bmodule\b/.test(text))
    const commands = [...(hasModules ? [[...INIT, '-backend=false']] : []), ['validate', '-no-color']]
    return this.output(files, commands)
  }

  /** What `init` prints when it also sets up the backend. Empty if there is none, or one that would use the network. */
  initBackend(files: Files): string {
    const code = Object.values(files).join('\n')
    const isOffline = /\bbackend\s+"[\w-]+"\s*\{/.test(code) && !NETWORK_BACKEND.test(code)
    return isOffline ? this.output(files, [INIT], '-backend') : ''
  }

  /** What the commands print. The same files must always come with the same commands, or with another suffix. */
  output(files: Files, commands: string[][], suffix = ''): string {
    const key = digest(JSON.stringify(files)) + suffix
    if (!this.results) return cached(this.outputs, key, () => this.run(files, commands))
    const { tool, version } = this.release
    const name = join(`${tool}-${version}`, key)
    if (!existsSync(join(this.results, name))) writeFiles(this.results, { [name]: this.run(files, commands) })
    return readFileSync(join(this.results, name), 'utf8')
  }

  private run(files: Files, commands: string[][]): string {
    const folder = mkdtempSync(join(tmpdir(), 'tfleet-language-'))
    try {
      writeFiles(folder, { ...files, '.no-providers/.keep': '' })
      const outputs = commands.map((args) => {
        const env = { ...ENVIRONMENT, HOME: folder, NODE_ENV: 'test' } as const
        const result = spawnSync(resolve(this.path), args, {
          cwd: folder,
          env,
          encoding: 'utf8',
          timeout: TIME_LIMIT_MS,
        })
        if (result.error) throw result.error
        return result.stdout + result.stderr
      })
      return outputs.join('\n')
    } finally {
      rmSync(folder, { recursive: true, force: true })
    }
  }
}

/** The summaries of the errors in a binary's output. */
export function errorsIn(output: string): string[] {
  const errors = [...output.matchAll(/^Error(?::| parsing| loading)(.*)$/gm)].map(([, summary = '']) => summary.trim())
  return /^panic: |(TERRAFORM|OPENTOFU) CRASH/m.test(output) ? [...errors, 'crash'] : errors
}
