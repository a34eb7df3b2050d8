import { expect, it } from 'vitest'
import { proxyFor } from '@/lib/common/proxy'

const hostOfProxy = (url: string, env: object) => proxyFor(new URL(url), env as NodeJS.ProcessEnv)?.host ?? null

it.each([
  [{ HTTPS_PROXY: 'http://a:3128' }, 'a:3128'],
  [{ HTTPS_PROXY: 'a:3128' }, 'a:3128'],
  [{ HTTPS_PROXY: 'http://a', https_proxy: 'http://b' }, 'b'],
  [{ HTTPS_PROXY: 'http://a', https_proxy: '' }, null],
  [{ HTTP_PROXY: 'http://a' }, null],
])('reads %o', (env, expected) => expect(hostOfProxy('https://s3.example.com', env)).toBe(expected))

it.each([
  ['https://s3.example.com', ['*', 'example.com', '.example.com', '*.example.com', 'a, S3.Example.com:443'], true],
  ['https://s3.example.com', ['', 'ample.com', 'example.com:8443', 'a.s3.example.com', '10.0.0.0/8', ',.'], false],
  ['https://10.1.2.3:9000', ['10.1.2.3', '10.1.2.3:9000', '10.0.0.0/8'], true],
  ['https://10.1.2.3:9000', ['10.2.0.0/16', '10.0.0.0/99', '10.0.0.0/', 'fd00::/8', 'a/b'], false],
  ['https://[::1]:9000', ['::1', '[::1]', '[::1]:9000', '::/64'], true],
])('for %s, takes NO_PROXY %j to exempt it: %s', (url, lists, isExempt) => {
  for (const NO_PROXY of lists)
    expect(hostOfProxy(url, { HTTPS_PROXY: 'a', NO_PROXY }) === null, NO_PROXY).toBe(isExempt)
})

it('refuses a proxy of another kind without showing its login', () => {
  expect(() => hostOfProxy('https://a', { HTTPS_PROXY: 'socks5://me:hunter2@a' })).toThrow(/^HTTPS_PROXY is not [^@]*$/)
})
