import { expect, test } from 'vitest'
import { upgradeConstraint } from '@/lib/terraform/upgrade-constraint'

test.each([
  ['1.5.7', '1.9.8'],
  ['=1.5.7', '=1.9.8'],
  ['~> 1.5.0', '~> 1.9.0'],
  ['~>1.5.2', '~>1.9.8'],
  ['~> 0.15', '~> 1.9'],
  ['~> 1.5', '~> 1.9'],
  ['~> 1.0', '~> 1.0'],
  ['>= 1.3', '>= 1.3'],
  ['>= 1.3, < 1.6', '>= 1.3, < 1.10'],
  ['>= 1.5.0, < 1.6.0', '>= 1.9.0, < 1.10.0'],
  ['>= 0.13, < 1.0.0', '>= 0.13, < 2.0.0'],
  ['<= 1.5.7', '<= 1.9.8'],
  ['>= 1.3, != 1.9.8', '>= 1.3'],
  ['one', '~> 1.9.0'],
])('from 1.5.7 to 1.9.8, %j becomes %j', (constraint, expected) => {
  expect(upgradeConstraint(constraint, '1.9.8', '1.5.7')).toBe(expected)
})
