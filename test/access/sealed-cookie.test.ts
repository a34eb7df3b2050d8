import { afterEach, expect, it, vi } from 'vitest'
import { SealedCookie } from '@/lib/access/sealed-cookie'

const SETTINGS = { name: 'session', secret: 'one', lifeSeconds: 60, isSecure: true }
const cookie = new SealedCookie(SETTINGS)
const sent = async () => (await cookie.write({ user: 'someone' })).split(';')[0]!

afterEach(() => void vi.useRealTimers())

it('is kept from scripts, other hosts and plain HTTP', async () => {
  expect(await cookie.write({})).toMatch(
    /^__Host-session=[\w.-]+; Path=\/; Max-Age=60; HttpOnly; SameSite=Lax; Secure$/,
  )
})

it('opens among other cookies', async () => {
  expect(await cookie.read(`theme=dark; ${await sent()}; other=1`)).toMatchObject({ user: 'someone' })
})

it('does not open when it is altered, expired, or sealed for something else', async () => {
  const header = await sent()
  expect(await cookie.read(header.replace('..', '..A'))).toBeNull()
  expect(await new SealedCookie({ ...SETTINGS, secret: 'two' }).read(header)).toBeNull()
  expect(await new SealedCookie({ ...SETTINGS, name: 'other' }).read(header.replace('session', 'other'))).toBeNull()
  vi.setSystemTime(Date.now() + 61_000)
  expect(await cookie.read(header)).toBeNull()
})
