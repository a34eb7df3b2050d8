import { split } from 'shlex'
import { expect, it } from 'vitest'
import { procedureOf } from '@/lib/upgrades/binary/plan/procedure'
import { scanStacks } from '../../support/readiness'

const STEP = { from: '1.5.7', to: '1.9.8', purpose: 'target', group: null }
const commandsIn = (instructions) => instructions.flatMap(({ commands }) => commands)

it('checks a clean plan before and after, and notes the version id just before applying', async () => {
  const [stack] = (await scanStacks({ app: '1.5.7' })).fleet.stacks
  const { instructions, rollback } = procedureOf(stack, STEP)
  const check = ['terraform init -reconfigure', 'terraform plan -detailed-exitcode']
  expect(commandsIn(instructions)).toEqual([
    'cd ./app',
    ...check,
    ...check,
    'aws s3api head-object --bucket=states --key=app.tfstate --query VersionId --output text',
    'terraform apply',
    'terraform plan -detailed-exitcode',
  ])
  expect(commandsIn(rollback)).toEqual([
    expect.stringContaining('app.tfstate?versionId=VERSION_ID'),
    expect.stringContaining('states/app.tfstate-md5'),
  ])
})

it('runs the right program on each side, in the stack’s workspace with its files', async () => {
  const [stack] = (await scanStacks({ app: '1.5.7' })).fleet.stacks
  const code = { ...stack.code, workspace: 'prod', backendFile: 'env/prod.hcl', varFiles: ['app/prod.tfvars'] }
  expect(commandsIn(procedureOf({ ...stack, code }, { ...STEP, to: 'tofu-1.9.1' }).instructions)).toEqual(
    expect.arrayContaining([
      'terraform init -reconfigure -backend-config=../env/prod.hcl',
      'tofu workspace select prod',
      'tofu apply -var-file=prod.tfvars',
    ]),
  )
})

it('keeps a name with shell characters one word', async () => {
  const name = `it's $(a) b;c`
  const [stack] = (await scanStacks({ [name]: '1.5.7' })).fleet.stacks
  const words = commandsIn(procedureOf(stack, STEP).instructions).flatMap(split)
  expect(words).toEqual(expect.arrayContaining([`./${name}`, `--key=${name}.tfstate`]))
})
