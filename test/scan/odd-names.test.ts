import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { backend, names, problems, stack, state, states } from '../fleet/support'
import { scanConfig, writeFleet } from '../support/fleet'
import { makeRepo } from '../support/git'
import { writeFiles } from '../support/temporary'

const SPEC = { files: { 'app/main.tf': backend('app.tfstate') }, states: states('app.tfstate') }

/** Writes a file in a folder whose name is in Latin-1. */
function writeInLatin1(parent: string, folder: string, file: string, content: string): Buffer {
  const path = Buffer.concat([Buffer.from(`${parent}/`), Buffer.from(folder, 'latin1')])
  mkdirSync(path)
  writeFileSync(Buffer.concat([path, Buffer.from(`/${file}`)]), content)
  return path
}

it.runIf(process.platform === 'linux')('reads folders whose names are not UTF-8, and tells them apart', async () => {
  const file = writeFleet(SPEC)
  const root = dirname(file)
  writeInLatin1(join(root, 'live'), 'caf\xe9', 'main.tf', backend('a'))
  writeInLatin1(join(root, 'live'), 'caf\xe8', 'main.tf', backend('b'))
  symlinkSync(writeInLatin1(root, 'ailleurs-\xe0', 'c.tfstate', state('c')), join(root, 'states/linked'))
  writeInLatin1(join(root, 'states'), 'r\xe9seau', 'd.tfstate', state('d'))
  const expected = ['app', 'caf\ufffdE8', 'caf\ufffdE9', 'linked/c', 'r\ufffdE9seau/d']
  const { fleet } = await scanConfig(file)
  expect(names(fleet)).toEqual(expected)
  expect(stack(fleet, 'r\ufffdE9seau/d').state?.summary?.writtenBy).toBe('1.5.7')
  expect(stack(fleet, 'caf\ufffdE9').location?.key).toBe('a')

  const { url } = makeRepo({}, join(root, 'live'))
  writeFiles(root, { 'tfleet.yaml': `repos: ["${url}"]\nstates: ["states=states"]` })
  expect(names((await scanConfig(file)).fleet)).toEqual(expected)
})

it('lets a looping link cost only itself', async () => {
  const loops = { loop: { link: 'loop' }, ping: { link: 'pong' }, pong: { link: 'ping' }, up: { link: '.' } }
  const { fleet } = await scanConfig(
    writeFleet({
      files: { ...SPEC.files, ...loops, 'dns/main.tf': backend('dns.tfstate') },
      states: { ...SPEC.states, ...loops, 'dns.tfstate': { link: 'dns.tfstate' } },
    }),
  )
  expect(names(fleet)).toEqual(['app', 'dns'])
  expect(stack(fleet, 'app').state?.summary?.writtenBy).toBe('1.5.7')
  expect(problems(fleet, 'unreadable-state')).toEqual([expect.stringMatching(/dns.tfstate.*round in a circle/)])
})
