import { expect, test } from 'vitest'
import { setup, steps, versionsFor, WORKFLOW } from './support'

const APPLY = 'run: terraform -chdir=envs/prod apply'
const INSTALL = setup('1.5.7')

/** The stacks that the workflow gives 1.5.7. */
function pinnedBy(workflow: string, files = {}): string[] {
  return ['dev', 'prod'].filter((name) => {
    const [first] = versionsFor(`envs/${name}`, { [WORKFLOW]: workflow, ...files })
    return first?.startsWith('1.5.7 ')
  })
}

test.each([
  ['a variable of the step', ['uses: acme/tools@v1\nenv: { TERRAFORM_VERSION: 1.5.7 }']],
  ['an input', ['uses: acme/tools@v1\nwith: { terraform-version: 1.5.7 }']],
  ['an input that is named after it', ['uses: acme/tools@v1\nwith: { terraform: 1.5.7 }']],
  ['a list for mise', ['uses: jdx/mise-action@v2\nwith:\n  tool_versions: |\n    node 20\n    terraform 1.5.7']],
  [
    'a file',
    ['id: v\nuses: acme/read-file-action@v1\nwith: { path: tf.txt }', setup('${{ steps.v.outputs.content }}')],
  ],
  ['tfswitch’s variable', ['run: tfswitch\nenv: { TF_VERSION: 1.5.7 }']],
  ['an input that nobody gives', [setup("${{ inputs.version || '1.5.7' }}")]],
])('a version from %s holds where the job then applies, and nowhere else', (_, installs) => {
  expect(pinnedBy(steps(...installs, APPLY), { 'tf.txt': '1.5.7\n' })).toEqual(['prod'])
})

test.each([
  ['an action that is named for deploying', ['uses: acme/deploy-stack@v1\nwith: { path: envs/prod }'], ['prod']],
  ['such an action in a job that runs Terraform itself', ['uses: acme/deploy-app@v1', APPLY], ['prod']],
  ['such an action after Terraform', [APPLY, 'uses: acme/deploy-app@v1'], ['prod']],
  ['such an action after printing the version', ['run: terraform --version', 'uses: acme/deploy@v1'], ['dev', 'prod']],
  ['any other action', ['uses: acme/notify@v1'], []],
  [
    'an action that runs a command',
    ['uses: acme/retry@v3\nwith: { command: "cd envs/prod; terraform apply" }'],
    ['prod'],
  ],
  ['a binary in a variable', ['run: $BINARY -chdir=envs/prod apply'], ['prod']],
  ['a wrapper', ['run: tfwrapper apply'], ['dev', 'prod']],
  ['another program’s apply', ['run: kubectl apply -f app.yaml'], []],
  ['a checkout in a folder', ['run: terraform -chdir=live/envs/prod apply'], ['prod']],
  ['a script that leaves its folder', ['run: ./run.sh prod\nworking-directory: scripts'], ['dev', 'prod']],
])('a job that installs Terraform, with %s', (_, lines, expected) => {
  const files = { 'scripts/run.sh': 'cd "../envs/$1"\nterraform apply\n' }
  expect(pinnedBy(steps(INSTALL, ...lines), files)).toEqual(expected)
})

test('a job that hands a version to an action and then only formats decides nothing', () => {
  expect(pinnedBy(steps('uses: acme/tools@v1\nwith: { terraform_version: 1.5.7 }', 'run: terraform fmt'))).toEqual([])
})

test.each([
  ['src/**', ['dev', 'prod']],
  ['envs/prod/**', ['prod']],
])('the path filter %s rules stacks out only if it names Terraform code', (glob, expected) => {
  const workflow = steps(INSTALL, 'run: ./deploy.sh').replace('on: push', `on: { push: { paths: ["${glob}"] } }`)
  expect(pinnedBy(workflow, { 'src/app.js': '' })).toEqual(expected)
})
