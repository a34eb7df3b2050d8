import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'
import { digest } from '@/lib/common/digest'
import { decodeText } from '@/lib/common/text'
import { makePrivateDirectory } from '../private-directory'

const MAX_AGE_MS = 30 * 24 * 60 * 60_000

export interface Cached<Value> {
  value: Value
  ageMs: number
}

/** Registry answers and archives on disk. What is missing or damaged is simply fetched again. */
export class RegistryCache {
  private isPrepared = false

  constructor(private readonly directory: string) {}

  read(key: string): Cached<Buffer> | null {
    try {
      const path = this.pathOf(key)
      return { value: readFileSync(path), ageMs: Date.now() - statSync(path).mtimeMs }
    } catch {
      return null
    }
  }

  readJson<Value>(key: string, schema: z.ZodType<Value>): Cached<Value> | null {
    const stored = this.read(key)
    try {
      return stored && { ...stored, value: schema.parse(JSON.parse(decodeText(stored.value))) }
    } catch {
      return null
    }
  }

  /** Other processes see the whole file or none of it. */
  write(key: string, content: string | Uint8Array): void {
    this.prepare()
    const partial = join(this.directory, `${randomUUID()}.partial`)
    writeFileSync(partial, content)
    renameSync(partial, this.pathOf(key))
  }

  private prepare(): void {
    if (this.isPrepared) return
    makePrivateDirectory(this.directory)
    for (const path of readdirSync(this.directory).map((name) => join(this.directory, name))) {
      const stats = statSync(path, { throwIfNoEntry: false })
      if (stats?.isFile() && Date.now() - stats.mtimeMs > MAX_AGE_MS) rmSync(path, { force: true })
    }
    this.isPrepared = true
  }

  private pathOf(key: string): string {
    return join(this.directory, digest(key))
  }
}
