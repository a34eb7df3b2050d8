import type { PathSettings } from '@/lib/config/path-settings'
import type { RepoContext } from './repo-context'

export interface Folder {
  repo: RepoContext
  directory: string
  settings: PathSettings
}
