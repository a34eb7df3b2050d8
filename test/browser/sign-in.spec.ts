import type { Page } from '@playwright/test'
import getPort from 'get-port'
import Provider from 'oidc-provider'
import { writeFleet } from '../support/fleet'
import { fleetOf } from '../support/readiness'
import { serve, type Served } from '../support/registry-server'
import { type Server, startServer } from '../support/server'
import { expect, open, stackNames, test } from './dashboard'

const ACCOUNTS: Record<string, object> = {
  staff: { email: 'staff@example.com', email_verified: true },
  contractor: { email: 'contractor@example.org', email_verified: true, groups: ['platform'] },
  outsider: { email: '<b>outsider@example.org', email_verified: true, groups: ['sales'] },
  unverified: { email: 'unverified@example.com', email_verified: false },
}

let identity: Served
let server: Server

test.beforeAll(async () => {
  const port = await getPort({ host: '127.0.0.1' })
  const url = `http://127.0.0.1:${port}`
  identity = await serve((request, response) => handle(request, response))
  // Under another name, so that the browser treats the way back as coming from another site.
  const issuer = identity.url.replace('127.0.0.1', 'localhost')
  const handle = new Provider(issuer, {
    clients: [
      {
        client_id: 'tfleet',
        client_secret: 'client-secret',
        redirect_uris: [`${url}/auth/callback`],
        post_logout_redirect_uris: [`${url}/auth/signed-out`],
      },
    ],
    claims: { email: ['email', 'email_verified'], profile: ['groups'] },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
  }).callback()
  const oidc = {
    issuer,
    client_id: 'tfleet',
    allowed_domains: ['example.com'],
    allowed_groups: ['platform'],
    return_after_sign_out: true,
  }
  const config = writeFleet(fleetOf({ app: '1.5.7' }, { config: `server: ${JSON.stringify({ url, oidc })}` }))
  const env = { TFLEET_SESSION_SECRET: 's'.repeat(32), TFLEET_OIDC_CLIENT_SECRET: 'client-secret' }
  server = await startServer(['--config', config, '--port', String(port)], { env })
})

test.afterAll(async () => {
  await server?.stop()
  await identity.stop()
})

// The provider's own login page imports a web font.
test.beforeEach(({ page }) =>
  page.route(/fonts\.googleapis\.com/, (route) => route.fulfill({ contentType: 'text/css' })),
)

async function signIn(page: Page, account: string, path = '/'): Promise<void> {
  await page.goto(server.url + path)
  await logIn(page, account)
}

async function logIn(page: Page, account: string): Promise<void> {
  await page.locator('[name=login]').fill(account)
  await page.locator('[name=password]').fill('any')
  await page.getByRole('button', { name: 'Sign-in' }).click()
  await page.getByRole('button', { name: 'Continue' }).click()
  await page.waitForURL(`${server.url}/**`)
}

const statusOfApi = async (page: Page) => (await page.request.get(`${server.url}/api/v1/scans`)).status()

test('a user of an allowed domain comes back to the shared link, acts under their name, and signs out', async ({
  page,
}) => {
  await signIn(page, 'staff', '/stacks?target=1.7.5')
  await expect(page).toHaveURL(`${server.url}/stacks?target=1.7.5`)
  await expect(stackNames(page)).toHaveText([/app/])
  expect(await page.context().cookies(server.url)).toMatchObject([
    { name: 'tfleet-session', httpOnly: true, sameSite: 'Lax' },
  ])

  await open(page, `${server.url}/sources`)
  const [answer] = await Promise.all([
    page.waitForResponse((response) => response.request().method() === 'POST'),
    page.getByRole('button', { name: 'Scan now' }).click(),
  ])
  expect(await answer.json()).toMatchObject({ requestedBy: 'staff@example.com' })

  const cookies = await page.context().cookies(server.url)
  await page.getByRole('button', { name: 'Sign out' }).click()
  await page.getByRole('button', { name: 'Yes, sign me out' }).click()
  await expect(page.getByRole('heading')).toHaveText('Signed out')
  await page.context().addCookies(cookies)
  expect(await statusOfApi(page)).toBe(401)
})

test('after signing out, Back asks for a login, even if the user stayed signed in at the provider', async ({
  page,
}) => {
  await signIn(page, 'staff')
  await page.getByRole('button', { name: 'Sign out' }).click()
  await page.getByRole('button', { name: 'Yes, sign me out' }).waitFor()
  await page.goBack()
  await expect(page.locator('[name=login]')).toBeVisible()
  expect(await statusOfApi(page)).toBe(401)
})

test('two tabs at the provider each come back to their own link', async ({ page, context }) => {
  const second = await context.newPage()
  await second.route(/fonts\.googleapis\.com/, (route) => route.fulfill({ contentType: 'text/css' }))
  await page.goto(`${server.url}/stacks`)
  await second.goto(`${server.url}/sources`)
  await logIn(page, 'staff')
  await expect(page).toHaveURL(`${server.url}/stacks`)
  await second.reload()
  await second.locator('[name=login]').fill('staff')
  await second.locator('[name=password]').fill('any')
  await second.getByRole('button', { name: 'Sign-in' }).click()
  await expect(second).toHaveURL(`${server.url}/sources`)
})

for (const [path, ...clicks] of [
  ['/sources', 'Scan now'],
  ['/stacks', 'Export', 'CSV'],
]) {
  test(`with an expired session, ${clicks[0]} offers to sign in, and comes back`, async ({ page, context }) => {
    await signIn(page, 'staff')
    await open(page, server.url + path)
    await context.clearCookies({ name: 'tfleet-session' })
    await page.getByRole('button', { name: clicks[0], exact: true }).first().click()
    if (clicks[1]) await page.getByRole('link', { name: clicks[1] }).click()
    await page
      .getByRole('alert')
      .filter({ hasText: 'Your session has ended.' })
      .getByRole('link', { name: 'Sign in' })
      .click()
    await expect.poll(() => statusOfApi(page)).toBe(200)
    await expect(page).toHaveURL(server.url + path)
  })
}

test('a member of an allowed group is admitted, and is never sent on to another site', async ({ page }) => {
  await signIn(page, 'contractor', `/auth/login?next=${encodeURIComponent(identity.url.replace('http:', ''))}`)
  await expect(page).toHaveURL(`${server.url}/`)
  expect(await statusOfApi(page)).toBe(200)
})

for (const account of ['outsider', 'unverified']) {
  test(`the ${account} account is refused`, async ({ page }) => {
    await signIn(page, account)
    await expect(page.getByRole('heading')).toHaveText('No access')
    await expect(page.getByRole('main')).toContainText((ACCOUNTS[account] as { email: string }).email)
    expect(await statusOfApi(page)).toBe(401)
  })
}

test('a page of another origin cannot act with the session', async ({ page }) => {
  await signIn(page, 'staff')
  // Another port is the same site, so the browser does send the cookie.
  const form = `<form method="post" action="${server.url}/api/v1/scans"><button>Send</button></form>`
  const other = await serve((_, response) => response.setHeader('content-type', 'text/html').end(form))
  await page.goto(other.url)
  const [answer] = await Promise.all([page.waitForResponse('**/api/v1/scans'), page.getByRole('button').click()])
  await other.stop()
  expect(await answer.request().headerValue('cookie')).toContain('tfleet-session')
  expect(answer.status()).toBe(403)
})

test('a callback that this browser did not ask for signs nobody in', async ({ page }) => {
  await page.goto(`${server.url}/auth/callback?code=x&state=y`)
  await expect(page.getByRole('heading')).toHaveText('Sign-in expired')
  expect(await statusOfApi(page)).toBe(401)
})
