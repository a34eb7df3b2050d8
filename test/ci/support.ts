import { choiceFor, Ci } from '@/lib/ci/read-ci'
import { memoryTree } from '../support/memory-tree'

export const WORKFLOW = '.github/workflows/deploy.yml'

/** In a repo with the stacks `envs/dev` and `envs/prod`, what CI says of one: `1.5.7 file:line` for each version. */
export function versionsFor(directory: string, files: Record<string, string>): string[] {
  const ci = new Ci(memoryTree({ 'envs/dev/main.tf': '', 'envs/prod/main.tf': '', ...files })).of(directory)
  const { pins, reads } = choiceFor(ci, 'default', null)
  return [
    ...pins.map(
      ({ tool, version, spec, file, line }) =>
        `${tool === 'opentofu' ? 'tofu-' : ''}${version ?? spec} ${file.split('/').at(-1)}:${line}`,
    ),
    ...(reads ? [reads] : []),
    ...ci.problems.map(({ file }) => `unread ${file.split('/').at(-1)}`),
  ]
}

/** A workflow whose first step is on line 5. */
export function steps(...lines: string[]): string {
  return `on: push\njobs:\n  main:\n    steps:\n${lines.map((line) => `      - ${line.replaceAll('\n', '\n        ')}\n`).join('')}`
}

export function setup(version: string): string {
  return `uses: hashicorp/setup-terraform@v3\nwith:\n  terraform_version: ${version}`
}
