import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { behaviourOf } from '@/lib/moves/behaviour'
import { BOUNDARIES, MOVE_BOUNDARIES } from '@/lib/terraform/compatibility/boundaries'
import { parseRelease } from '@/lib/terraform/compatibility/releases'

it.each([
  ['1.9.8', '1.15.9', true],
  ['1.8.5', '1.9.0', false],
  ['1.8.0', '1.8.1', false],
  ['1.2.5', '1.2.6', false],
  ['1.5.6', '1.5.7', false],
  ['1.15.9', 'tofu-1.10.0', false],
])('whether %s and %s can share a replay is %s', (a, b, isShared) => {
  expect(behaviourOf(parseRelease(a)) === behaviourOf(parseRelease(b))).toBe(isShared)
})

it('takes in every boundary that the replay asks about', () => {
  const folder = join(import.meta.dirname, '../../lib/moves')
  const source = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('\n')
  expect(Object.keys(BOUNDARIES).filter((name) => source.includes(`'${name}'`))).toEqual(Object.keys(MOVE_BOUNDARIES))
})
