import { join } from 'node:path'
import { zipSync } from 'fflate'
import { describe, expect, it, onTestFinished } from 'vitest'
import { loginInNetrc } from '@/lib/sources/registry/netrc'
import { tokenFor } from '@/lib/sources/registry/tokens'
import { startRegistry } from '../support/registry-server'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'
import { catalogueOf, settle, textOf } from './catalogues'

const HOST = 'tf.example.com'
const block = (token: string, host = HOST) => `credentials "${host}" {\n  token = "${token}"\n}\n`
const json = (token: string) => JSON.stringify({ credentials: { [HOST]: { token } } })

function homeWith(files: Files, variables: Record<string, string> = {}) {
  const HOME = writeFiles(temporaryDirectory(), files)
  const paths = Object.entries(variables).map(([name, path]) => [name, join(HOME, path)])
  return { HOME, ...Object.fromEntries(paths) }
}

describe('a token in the CLI configuration', () => {
  const OTHER_SETTINGS = 'plugin_cache_dir = "$HOME/cache"\nprovider_installation {\n  direct {}\n}\n'
  it.each<[Files, Record<string, string>?]>([
    [{ '.terraformrc': OTHER_SETTINGS + block('wrong', 'other.example.com') + block('right') }],
    [{ '.terraformrc': `\uFEFF${block('right', 'TF.example.com').replaceAll('\n', '\r\n')}` }],
    [{ '.tofurc': block('right'), '.terraformrc': OTHER_SETTINGS }],
    [{ 'xdg/opentofu/tofurc': block('right') }, { XDG_CONFIG_HOME: 'xdg' }],
    [{ '.terraformrc': block('wrong'), '.terraform.d/credentials.tfrc.json': json('right') }],
    [{ '.terraform.d/a.tfrc': block('wrong'), '.terraform.d/b.tfrc': block('right') }],
    [{ ci: block('right'), '.terraform.d/credentials.tfrc.json': json('wrong') }, { TF_CLI_CONFIG_FILE: 'ci' }],
    [{ ci: json('right'), '.terraformrc': block('wrong') }, { TF_CLI_CONFIG_FILE: 'ci' }],
  ])('is found in %j', (files, variables) => expect(tokenFor(HOST, homeWith(files, variables))).toBe('right'))

  it('yields to TF_TOKEN_', () => {
    expect(tokenFor(HOST, { ...homeWith({ '.tofurc': block('wrong') }), TF_TOKEN_tf_example_com: 'right' })).toBe(
      'right',
    )
  })

  it('in a broken file fails only its own host, and is not quoted', () => {
    const env = homeWith({ '.terraformrc': `credentials "${HOST}" {\n  token = "hunter2\n` })
    expect(() => tokenFor(HOST, env)).toThrow(/^\.terraformrc has a syntax error on line \d$/)
    expect(tokenFor('other.example.com', env)).toBeNull()
  })
})

it.each([
  ['machine a.example.com login me password #1', 'me:#1'],
  [
    '# machine a.example.com login no\r\nmachine A.example.com\r\n  login me\r\n  password "two words"\r\n',
    'me:two words',
  ],
  ['machine b login no password default\nmacdef x\nmachine a.example.com\n\ndefault login any password b', 'any:b'],
  ['machine a.example.com login no\nmachine a.example.com:8443 account c login me password b', 'me:b'],
  ['machine a.example.com login me password b\nmachien other login no password no', 'me:b'],
  ['machine example.com login no password no', null],
])('reads the .netrc %j', (text, login) => {
  expect(loginInNetrc(new URL('https://a.example.com:8443/a.zip'), homeWith({ '.netrc': text }))).toBe(login)
})

it('downloads a protected archive with .netrc, whose login follows no redirect to another server', async () => {
  const [registry, storage] = await Promise.all([
    startRegistry({ 'acme/vpc/aws': { '1.0.0': '/a.zip' } }),
    startRegistry(),
  ])
  onTestFinished(() => Promise.all([registry.stop(), storage.stop()]).then(() => {}))
  storage.files['/b.zip'] = zipSync({ 'main.tf': Buffer.from('one') })
  registry.intercept = (path, response) => {
    const isLetIn = registry.requests.at(-1)?.authorization === `Basic ${btoa('me:hunter2')}`
    return path === '/a.zip' && response.writeHead(isLetIn ? 302 : 401, { location: `${storage.url}/b.zip` }).end()
  }
  const read = async (files: Files) => {
    const settings = { registries: { [HOST]: registry.url }, allowed_hosts: ['127.0.0.1'] }
    return textOf(
      await settle(catalogueOf(settings, { env: homeWith(files, { NETRC: 'own' }) }), `${HOST}/acme/vpc/aws`),
    )
  }
  expect(await read({})).toContain('in .netrc')
  expect(await read({ own: 'machine 127.0.0.1 login me password hunter2' })).toBe('one')
  expect(storage.requests).toEqual([{ path: '/b.zip', authorization: undefined }])

  registry.token = 'secret'
  expect(await read({ '.terraformrc': 'credentials_helper "vault" {}' })).toContain('does not run credential helpers')
})
