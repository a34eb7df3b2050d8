import { OTHER_OUTPUT, OUTPUTS } from '../support/output-cases'
import { fleetOf } from '../support/readiness'
import { card, expect, expectUsable, link, open, test } from './dashboard'
import { withServer } from './own-server'

const NET = 'data.terraform_remote_state.read0.outputs'

test.slow()

test('the output that someone reads: its readers on the stack’s page, and along the edge in the graph', async ({
  page,
}) => {
  const fleet = fleetOf({
    net: { version: '1.9.8', code: OUTPUTS.a + OUTPUTS.b + OTHER_OUTPUT },
    app: { version: '1.9.8', reads: ['net'], code: `locals { x = [${NET}.a, try(${NET}.b, ""), ${NET}.gone] }\n` },
  })
  await withServer(fleet, async (url) => {
    await open(page, `${url}/stacks`)
    await link(page.getByRole('table', { name: 'Stacks' }), 'net').click()
    await expect(card(page, 'Outputs').getByRole('row')).toHaveText([
      /Output/,
      /^gone\s*Missing\s*app/,
      /^a\s*app\s*$/,
      /^b\s*app \(has a fallback\)/,
      /^c\s*Not read in the fleet/,
    ])
    await expectUsable(page)

    await open(page, `${url}/graph`)
    await page.getByRole('button', { name: /^net: / }).click()
    await expect(page.getByRole('complementary', { name: 'Selected stack' })).toContainText(
      /Read by.*app.*Outputs: a and b\. Missing: gone\./,
    )
  })
})
