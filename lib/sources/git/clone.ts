import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { digest } from '@/lib/common/digest'
import { decodeText } from '@/lib/common/text'
import { readRefs, refSchema } from './refs'
import { runGit } from './run'

const recordSchema = z.object({
  /** A digest of the refs that the remote listed. */
  advertised: z.string(),
  refs: z.array(refSchema),
})

/** What the last complete fetch brought. Readers go by this, so they never see half of a fetch. */
export type FetchRecord = z.output<typeof recordSchema>

const RECORD = 'tfleet-fetch.json'
const SEAL = 'tfleet-seal'
const REMOTE_HEAD = 'refs/tfleet/head'
const FETCH_OPTIONS = [
  '--prune',
  '--no-tags',
  '--no-recurse-submodules',
  // A hanging remote is detected by its silence, so the fetch must print progress, and the silent gc runs separately.
  '--progress',
  '--no-auto-gc',
  // FETCH_HEAD would record the URL.
  '--no-write-fetch-head',
  // Without this, git skips the refs of a shallow remote and still reports success.
  '--update-shallow',
]

/** One bare clone. It has no remote in its config, so no credential is stored. The caller holds its lock. */
export class Clone {
  private readonly inRepo: string

  constructor(readonly directory: string) {
    this.inRepo = `--git-dir=${directory}`
  }

  /** Null if there is no clone, or a damaged one. The costly check runs only if its files have changed. */
  async verified(): Promise<FetchRecord | null> {
    try {
      const record = recordSchema.parse(JSON.parse(this.readText(RECORD)))
      if (!this.isSealed()) await this.check(record)
      return record
    } catch {
      return null
    }
  }

  async update(url: string, last: FetchRecord | null, remoteSilenceMs: number): Promise<FetchRecord> {
    if (!last) await this.create([])
    const patterns = ['HEAD', 'refs/heads/*', 'refs/tags/*']
    const listed = await runGit([this.inRepo, 'ls-remote', '--', url, ...patterns], { remoteSilenceMs })
    const advertised = digest(listed)
    if (last?.advertised === advertised) return last
    if (!last && /^[\da-f]{64}\t/.test(listed)) await this.create(['--object-format=sha256'])

    const hasHead = /\tHEAD$/m.test(listed)
    const refspecs = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']
    if (hasHead) refspecs.push(`+HEAD:${REMOTE_HEAD}`)
    this.breakSeal()
    await runGit([this.inRepo, 'fetch', ...FETCH_OPTIONS, '--', url, ...refspecs], { remoteSilenceMs })
    await runGit([this.inRepo, 'pack-refs', '--all'])
    await runGit([this.inRepo, 'gc', '--auto', '--quiet'])
    const refs = await readRefs(this.directory, REMOTE_HEAD)
    const record = { advertised, refs: refs.filter(({ name }) => hasHead || name !== 'HEAD') }
    writeFileSync(this.path(`${RECORD}.lock`), JSON.stringify(record))
    renameSync(this.path(`${RECORD}.lock`), this.path(RECORD))
    this.seal()
    return record
  }

  /** Needs no lock. */
  breakSeal(): void {
    rmSync(this.path(SEAL), { force: true })
  }

  remove(): void {
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 })
  }

  private async create(options: string[]): Promise<void> {
    this.remove()
    mkdirSync(this.directory, { mode: 0o700 })
    await runGit(['init', '--quiet', '--bare', '--template=', ...options, this.directory])
  }

  private async check({ refs }: FetchRecord): Promise<void> {
    // What a killed fetch leaves would block the next one.
    for (const name of this.fileNames()) if (/\.lock$|[/\\]tmp_/.test(name)) rmSync(this.path(name), { force: true })
    await runGit([this.inRepo, 'fsck', '--full', '--no-dangling', '--no-progress'])
    const input = refs.map(({ commit }) => `${commit}\n`).join('')
    await runGit([this.inRepo, 'rev-list', '--objects', '--quiet', '--stdin'], { input })
    this.seal()
  }

  private seal(): void {
    writeFileSync(this.path(SEAL), this.stamp())
  }

  private isSealed(): boolean {
    try {
      return this.readText(SEAL) === this.stamp()
    } catch {
      return false
    }
  }

  private stamp(): string {
    const stamps = this.fileNames().map((name) => {
      const stats = statSync(this.path(name))
      return stats.isFile() ? `${name} ${stats.size} ${stats.mtimeMs}` : name
    })
    return digest(stamps.join('\n'))
  }

  private fileNames(): string[] {
    return readdirSync(this.directory, { recursive: true, encoding: 'utf8' })
      .filter((name) => name !== SEAL)
      .sort()
  }

  private readText(name: string): string {
    return decodeText(readFileSync(this.path(name)))
  }

  private path(name: string): string {
    return join(this.directory, name)
  }
}
