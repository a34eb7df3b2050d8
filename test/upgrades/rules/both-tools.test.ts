import { expect, it } from 'vitest'
import { scanFleet } from '../../support/fleet'
import { findingsOf } from '../../support/readiness'

const UNIT = { 'app/terragrunt.hcl': '', 'app/main.tf': 'output "a" { value = 1 }\n' }
const BOTH = { '.opentofu-version': '1.9.1', 'app/.terraform-version': '1.5.7' }

async function findings(files: Record<string, string>, config = '') {
  return findingsOf((await scanFleet({ files, config })).assess('1.9.8'), 'app', 'both-tools')
}

it('warns of a pin for the other tool further up, and shows both lines', async () => {
  const [finding] = await findings({ ...UNIT, ...BOTH })
  expect(finding).toMatchObject({ severity: 'warning', message: expect.stringContaining('judges it as Terraform') })
  expect(finding.evidence.map(({ file }) => file).sort()).toEqual(Object.keys(BOTH))
})

it('warns of one file that pins both, and of another stack on the other tool', async () => {
  const other = { 'dns/terragrunt.hcl': '', 'dns/main.tf': UNIT['app/main.tf'], 'dns/.opentofu-version': '1.9.1' }
  expect(await findings({ ...UNIT, '.tool-versions': 'terraform 1.5.7\nopentofu 1.9.1\n' })).toHaveLength(1)
  expect(await findings({ ...UNIT, ...other, 'app/.terraform-version': '1.5.7' })).toHaveLength(1)
})

it('is quiet with one tool, for a plain stack, and where Terragrunt is told the binary', async () => {
  const plain = { 'app/main.tf': 'terraform {\n  backend "s3" {\n    bucket = "b"\n    key = "k"\n  }\n}\n' }
  expect([
    await findings({ ...UNIT, 'app/.terraform-version': '1.5.7' }),
    await findings({ ...plain, ...BOTH }),
    await findings({ ...UNIT, ...BOTH, 'app/terragrunt.hcl': 'terraform_binary = "terraform"\n' }),
    await findings({ ...UNIT, ...BOTH }, 'repos: [{ source: live, env: { TG_TF_PATH: terraform } }]'),
  ]).toEqual([[], [], [], []])
})
