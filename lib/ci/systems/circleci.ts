import type { CiFiles } from '../files'
import { CHECKOUT, type Deployment, Job, resolveIn } from '../job/job'
import { combinations } from '../job/matrix'
import { runOutsideStep } from '../job/outside-step'
import { Shell } from '../job/shell'
import { Text, type Variables } from '../text'
import { Yaml } from '../yaml'

const MAX_NESTING = 10

/** A job, a step or an executor is named alone, or with its arguments under its name. */
function invocationOf(node: Yaml): [string, Yaml] {
  return [...node.entries][0] ?? [node.value, Yaml.ABSENT]
}

export function readCircleCi(files: CiFiles, deployments: Deployment[]): void {
  // A setup workflow continues with another file of this folder.
  for (const file of files.yamlIn('.circleci'))
    files.follow(file, () => readConfig(files, deployments, files.yaml(file)))
}

function readConfig(files: CiFiles, deployments: Deployment[], config: Yaml): void {
  const defaultsOf = (owner: Yaml): Variables => owner.get('parameters').variables((one) => one.get('default').text)
  const ofPipeline = defaultsOf(config)
  const readerOf =
    (parameters: Variables) =>
    (node: Yaml): Text =>
      node.text.replace(
        /<<\s*(pipeline\.)?(?:parameters|matrix)\.([\w-]+)\s*>>/g,
        ([, isPipeline, name = '']) => (isPipeline ? ofPipeline : parameters).get(name) ?? Text.UNKNOWN,
      )
  /** `terraform/apply`, with the orb's full name in place of its alias. */
  const inOrb = (name: string): string =>
    name.replace(/^[^/]+/, (alias) => config.get('orbs', alias).value.replace(/@.*/, '') || alias)

  function useExecutor(job: Job, executor: Yaml, parameters: Variables, variables: Variables): void {
    const read = readerOf(parameters)
    const named = executor.get('executor')
    if (named.exists) {
      const name = read(named.get('name').or(named)).value
      const definition = config.get('executors', name)
      const given = named.variables(read)
      if (definition.exists && !definition.get('executor').exists)
        useExecutor(job, definition, new Map([...defaultsOf(definition), ...given]), variables)
      else if (inOrb(name).startsWith('circleci/terraform/'))
        job.install('terraform', given.get('tag') ?? Text.EMPTY, named.place)
    }
    // The steps run in the first container.
    const [container = Yaml.ABSENT] = executor.get('docker').items
    job.installImage(read(container.get('image')), container.place)
    for (const level of [container, executor])
      for (const entry of level.get('environment').list)
        for (const [name, text] of entry.variables(read)) variables.set(name, text)
  }

  function runSteps(job: Job, steps: Yaml, parameters: Variables, variables: Variables, depth: number): void {
    const read = readerOf(parameters)
    for (const step of depth > MAX_NESTING ? [] : steps.items) {
      files.countStep()
      const [name, given] = invocationOf(step)
      const command = config.get('commands', name)
      if (name === 'run') {
        const scope = {
          variables: new Map([...variables, ...given.get('environment').variables(read)]),
          directory: resolveIn(CHECKOUT, read(given.get('working_directory')).value.replace(/^~\/[^/]+/, CHECKOUT)),
        }
        for (const [key, text] of new Shell(job, scope).run(read(given.get('command').or(given))).exported)
          variables.set(key, text)
      } else if (name === 'when' || name === 'unless')
        runSteps(job, given.get('steps'), parameters, variables, depth + 1)
      else if (command.exists)
        runSteps(
          job,
          command.get('steps'),
          new Map([...defaultsOf(command), ...given.variables(read)]),
          variables,
          depth + 1,
        )
      else
        runOutsideStep(
          job,
          { variables, directory: CHECKOUT },
          { name: inOrb(name), inputs: given.variables(read), place: step.place },
        )
    }
  }

  const listed = [...config.get('workflows').entries.values()].flatMap((workflow) => workflow.get('jobs').items)
  const invocations =
    listed.length > 0
      ? listed
      : [...config.get('jobs').entries.keys()].map((name) => new Yaml(config.place, new Text(name)))
  for (const invocation of invocations) {
    const [name, given] = invocationOf(invocation)
    const definition = config.get('jobs', name)
    for (const matrix of combinations(given.get('matrix', 'parameters').entries)) {
      const parameters = new Map([...defaultsOf(definition), ...given.variables(readerOf(matrix)), ...matrix])
      const job = new Job(files, deployments, name)
      const variables: Variables = new Map()
      if (definition.exists) {
        useExecutor(job, definition, parameters, variables)
        runSteps(job, definition.get('steps'), parameters, variables, 0)
        continue
      }
      // Without a tag, the orb's jobs run the version that this release of the orb has for its default.
      if (inOrb(name).startsWith('circleci/terraform/'))
        job.install('terraform', parameters.get('tag') ?? Text.OUTSIDE, invocation.place)
      runOutsideStep(
        job,
        { variables, directory: CHECKOUT },
        { name: inOrb(name), inputs: parameters, place: invocation.place },
      )
    }
  }
}
