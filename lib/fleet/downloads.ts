import type { ModuleRepository, ModuleTag } from '@/lib/terraform/module/library'
import { tagsFrom } from '@/lib/terraform/tags'

/** A registry hands out one version at a time, so only those from a version in use onward are asked for. */
export class Downloads {
  private readonly settled = new Set<string>()
  private readonly wanted = new Map<string, { repository: ModuleRepository; tags: ModuleTag[] }>()

  /** If not, they are wanted from now on. */
  haveAllFrom(repository: ModuleRepository, tag: string): boolean {
    const key = `${repository.id} ${tag}`
    if (repository.kind === 'git' || this.settled.has(key)) return true
    if (!this.wanted.has(key)) this.wanted.set(key, { repository, tags: tagsFrom(repository.tags, tag) })
    return false
  }

  /** False when nothing was wanted. */
  async settle(download: (repository: ModuleRepository, tags: ModuleTag[]) => Promise<void>): Promise<boolean> {
    const wanted = [...this.wanted]
    for (const [key, { repository, tags }] of wanted) {
      await download(repository, tags)
      this.settled.add(key)
      this.wanted.delete(key)
    }
    return wanted.length > 0
  }
}
