import { NOT_KNOWN } from '@/lib/ci/text'
import { uniqueBy } from '@/lib/common/collections'
import { Budget } from '@/lib/hcl/scope'
import { HclObject, Unknown, type Value } from '@/lib/hcl/values'
import { resolvePath } from '@/lib/terraform/file-tree'
import { backendConfigInEnvironment, type InitCall } from '@/lib/terraform/init-flags'
import type { FeatureUse } from '@/lib/terraform/module/features'
import { featuresOfSettings } from '@/lib/terraform/module/uses/backend-settings'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import type { BackendSettings } from './backend'
import type { Folder } from './folder'

/** One state of a folder, and the backend files of the folder's other states. */
interface Selection {
  workspace: string
  othersFiles: string[]
}

/** The features of a backend's settings, with the flags of each call of `init` that the repo shows. */
export function featuresOfBackend(folder: Folder, backend: BackendSettings, selection: Selection): FeatureUse[] {
  const { type, layers } = backend
  if (type instanceof Unknown) return []
  const written = featuresOfSettings(type, layers)
  const at = ({ file, line }: BackendSettings | InitCall): Omit<FeatureUse, 'feature'> => ({ file: `/${file}`, line })
  const calls = type === 'local' ? [] : initCallsFor(folder, backend, selection)
  if (calls.length === 0) return written.map((feature) => ({ feature, ...at(backend) }))
  const uses = calls.flatMap((call) =>
    featuresOfSettings(type, [...layers, ...call.backendConfig.map((flag) => layerOf(flag, folder))]).map(
      (feature) => ({
        feature,
        ...at(written.includes(feature) ? backend : call),
      }),
    ),
  )
  return uniqueBy(uses, (use) => JSON.stringify(use))
}

function initCallsFor(
  { repo, directory, settings }: Folder,
  { file, line }: BackendSettings,
  { workspace, othersFiles }: Selection,
): InitCall[] {
  const projects = repo.atlantis.projectsIn(directory).filter((project) => project.workspace === workspace)
  const calls: InitCall[] = [
    ...projects.map(({ init }) => init),
    ...repo.ciOf(directory).inits,
    { file, line, backendConfig: backendConfigInEnvironment((name) => settings.env[name]) },
  ]
  const isForAnother = (flag: string): boolean => othersFiles.includes(resolvePath(directory, flag) ?? '')
  return calls.filter(({ backendConfig }) => backendConfig.length > 0 && !backendConfig.some(isForAnother))
}

function layerOf(flag: string, { repo, directory }: Folder): Value {
  const isKnown = (text: string): boolean => !NOT_KNOWN.test(text) && !/[$`]/.test(text)
  const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(flag) ?? []
  if (name) return new HclObject([[name, isKnown(value) ? value : new Unknown('it is set when the job runs')]])
  const path = isKnown(flag) && !flag.startsWith('/') ? resolvePath(directory, flag) : null
  return path !== null && repo.tree.kind(path) === 'file' ? readSettingsFile(repo.tree, path, new Budget()) : null
}
