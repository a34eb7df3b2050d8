import { expect, it } from 'vitest'
import { mappedSources, thirdPartyNotices } from '@/scripts/third-party-notices'
import { temporaryDirectory, writeFiles } from '../support/temporary'

const manifest = (name: string, more = {}) => JSON.stringify({ name, version: '1.0.0', license: 'MIT', ...more })
const root = writeFiles(temporaryDirectory(), {
  'node_modules/@scope/a/package.json': manifest('@scope/a'),
  'node_modules/@scope/a/LICENSE.md': 'Terms of a',
  'node_modules/@scope/a/NOTICE': 'Notice of a',
  'node_modules/@scope/a/license.js': 'Code of a',
  'node_modules/@scope/a/vendor/copy/LICENSE': 'Terms of the copy',
  'node_modules/@scope/a/node_modules/inner/package.json': manifest('inner'),
  'node_modules/@scope/a/node_modules/inner/LICENSE': 'Terms of inner',
  'node_modules/in-readme/package.json': manifest('in-readme'),
  'node_modules/in-readme/README.md': '# Use\nCall it.\n\n## License\n\nCopyright, on the terms of the README',
  'node_modules/bare/package.json': manifest('bare', { author: { name: 'The bare project' } }),
  'node_modules/closed/package.json': manifest('closed', { license: 'UNLICENSED' }),
})

it('gives the licence and notice of each package in use, and of what it carries, and nothing else', () => {
  const notices = thirdPartyNotices(root, ['lib/own.ts', '../node_modules/@scope/a/x.js', 'node_modules/@scope/a/y.js'])
  expect(notices.match(/^(@scope.*|\w+ of .*)$/gm)).toEqual([
    '@scope/a 1.0.0 (MIT)',
    'Terms of a',
    'Notice of a',
    'Terms of the copy',
  ])
})

it('finds a nested package through a source map with sections and escapes', () => {
  const sources = ['turbopack:///[project]/node_modules/%40scope/a/node_modules/inner/index.js']
  const chunks = writeFiles(temporaryDirectory(), {
    'a/b.js.map': JSON.stringify({ sections: [{ map: { sources } }] }),
  })
  expect(thirdPartyNotices(root, mappedSources(chunks)).match(/Terms of .*/g)).toEqual(['Terms of inner'])
})

it('takes the text from the README, or else the standard one', () => {
  expect(thirdPartyNotices(root, ['node_modules/in-readme/x.js'])).toMatch(/=\n\n## License\n\nCopyright, on the terms/)
  expect(thirdPartyNotices(root, ['node_modules/bare/x.js'])).toMatch(
    /The bare project[^]*Permission is hereby granted/,
  )
})

it('fails the build for a package with no licence, and for chunks with no source maps', () => {
  expect(() => thirdPartyNotices(root, ['node_modules/closed/x.js'])).toThrow('closed has no licence text')
  expect(() => mappedSources(temporaryDirectory())).toThrow('no source maps')
})
