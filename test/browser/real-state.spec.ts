import { join } from 'node:path'
import { startPostgres } from '../support/postgres'
import { VALIDATION } from '../support/readiness'
import { startSeaweed } from '../support/seaweed'
import { startServer } from '../support/server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { realTerraform, succeeds } from '../support/terraform'
import { expect, jumpTo, open, test } from './dashboard'

test('a real 1.5.7 producer with a validation is blocked for 1.9.8 by its 1.3.9 reader', async ({ page }) => {
  test.slow()
  const [seaweed, postgres] = await Promise.all([startSeaweed(), startPostgres()])
  const terraform = realTerraform(seaweed)
  const [network, app] = [
    { bucket: 'startup', key: 'network.tfstate' },
    { bucket: 'startup', key: 'app.tfstate' },
  ]
  const live = writeFiles(join(temporaryDirectory(), 'live'), {
    'network/.terraform-version': '1.5.7',
    'network/main.tf': `${terraform.backend('1.5.7', network)}${VALIDATION}output "size" { value = var.size }\n`,
    'app/.terraform-version': '1.3.9',
    'app/main.tf': terraform.backend('1.3.9', app) + terraform.remoteState('1.3.9', 'network', network),
  })
  for (const name of ['network', 'app'])
    await succeeds(terraform.shell(join(live, name), 'terraform init', 'terraform apply'))

  const server = await startServer(['--repo', live, '--state', 's3://startup', '--offline'], {
    env: {
      DATABASE_URL: await postgres.createDatabase(),
      AWS_ENDPOINT_URL: seaweed.endpoint,
      AWS_ACCESS_KEY_ID: seaweed.accessKey,
      AWS_SECRET_ACCESS_KEY: seaweed.secretKey,
      AWS_REGION: 'us-east-1',
    },
  })
  try {
    await open(page, `${server.url}/stacks?target=1.9.8`)
    await jumpTo(page, 'network')
    const main = page.getByRole('main')
    await expect(main).toContainText('Blocked')
    await expect(main).toContainText(/app runs 1\.3\.9 and reads this stack’s state/)
    await expect(main).toContainText(/Upgrade app to 1\.3\.10/)
    const { stacks } = await (await page.request.get(`${server.url}/api/v1/report?target=1.9.8`)).json()
    expect(stacks).toMatchObject([
      {
        path: 'app',
        stateVersion: '1.3.9',
        // From 1.6, a backend outside AWS needs a setting that 1.3 does not know.
        verdict: 'unverified',
        findings: expect.arrayContaining([
          expect.objectContaining({ severity: 'gap', message: expect.stringContaining('skip_requesting_account_id') }),
        ]),
      },
      { path: 'network', stateVersion: '1.5.7', verdict: 'blocked' },
    ])
  } finally {
    await server.stop()
    await Promise.all([seaweed.stop(), postgres.stop()])
  }
})
