import type { CiFiles } from '../files'
import { CHECKOUT, type Deployment, Job, resolveIn } from '../job/job'

const FILE = '.spacelift/config.yml'

export function readSpacelift(files: CiFiles, deployments: Deployment[]): void {
  const config = files.yaml(FILE)
  const defaults = config.get('stack_defaults')
  files.follow(FILE, () => {
    for (const stack of [...config.get('stacks').entries.values(), defaults]) {
      const settings = stack.over(defaults)
      const job = new Job(files, deployments, '')
      job.installNamed(settings.variables(), stack.place)
      const root = settings.get('project_root')
      const scope = { variables: new Map(), directory: resolveIn(CHECKOUT, root.value.replace(/^\//, '')) }
      // Without `project_root`, the folder is set in Spacelift itself.
      job.deploy(scope, { purpose: 'apply', place: stack.place, isRecursive: !root.exists })
    }
  })
}
