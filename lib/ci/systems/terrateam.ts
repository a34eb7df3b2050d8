import type { CiFiles } from '../files'
import { CHECKOUT, type Deployment, Job, resolveIn } from '../job/job'
import { Yaml } from '../yaml'

export function readTerrateam(files: CiFiles, deployments: Deployment[]): void {
  for (const file of files.yamlIn('.terrateam').filter((path) => /\/config\.ya?ml$/.test(path))) {
    const config = files.yaml(file)
    files.follow(file, () => {
      for (const workflow of [...config.get('workflows').items, Yaml.ABSENT]) {
        const engine = workflow.get('engine').over(config.get('engine'))
        const job = new Job(files, deployments, '')
        const wrapsTool = /^(terragrunt|cdktf)$/.test(engine.get('name').value)
        const version = workflow
          .get('terraform_version')
          .or(engine.get('tf_version'))
          .or(wrapsTool ? Yaml.ABSENT : engine.get('version'))
          .or(config.get('default_tf_version'))
        if (!version.exists) continue
        job.install(
          engine.get('tf_cmd').or(engine.get('name')).value === 'tofu' ? 'opentofu' : 'terraform',
          version.text,
          version.place,
        )
        if (engine.get('name').value === 'terragrunt' && engine.get('version').exists)
          job.install('terragrunt', engine.get('version').text, engine.place)
        // Only a query for one folder is followed. Any other may match any stack.
        const folder = /^dir:(\S+)$/.exec(workflow.get('tag_query').value)?.[1]
        const scope = { variables: new Map(), directory: resolveIn(CHECKOUT, folder ?? '.') }
        job.deploy(scope, { purpose: 'apply', place: version.place, isRecursive: !folder })
      }
    })
  }
}
