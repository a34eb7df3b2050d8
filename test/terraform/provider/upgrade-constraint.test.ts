import { expect, it } from 'vitest'
import { upgradeProviderConstraint, widenProviderConstraint } from '@/lib/terraform/provider/upgrade-constraint'

it.each([
  ['~> 5.0', '6.46.2', '~> 6.0'],
  ['~>5', '6.46.2', '~>6'],
  ['~> 5.31', '6.46.2', '~> 6.46'],
  ['~> 5.31.0', '6.46.2', '~> 6.46.0'],
  ['~> 5.31.1', '6.46.2', '~> 6.46.2'],
  ['~> 5.0.0', '6.46.2', '~> 6.46.0'],
  ['5.31.0', '6.46.2', '6.46.2'],
  ['= 5.31.0', '6.46.2', '= 6.46.2'],
  ['>= 5.0, < 6.0', '6.46.2', '>= 6.0, < 7.0'],
  ['>=5.0.0,<6.0.0', '6.46.2', '>=6.0.0,<7.0.0'],
  ['> 4, <= 5.31.0, != 6.46.2', '6.46.2', '>= 6, <= 6.46.2'],
  ['>= 6.2, < 6.10', '6.46.2', '>= 6.2, < 6.47'],
  ['~> 6.2', '6.46.2', '~> 6.2'],
  ['~> 0.9.0', '0.11.1', '~> 0.11.0'],
  ['~> 0.9', '1.2.0', '~> 1.2'],
  ['~> 5.0', '6.0.0-beta1', '6.0.0-beta1'],
  ['five', '6.46.2', '~> 6.0'],
])('%j for %s becomes %j', (constraint, to, expected) => {
  expect(upgradeProviderConstraint(constraint, to)).toBe(expected)
})

it.each([
  ['~> 4.67', '>= 4.67, < 7.0'],
  ['5.31.2', '>= 5.31.2, < 7.0'],
])('%j is widened to %j', (constraint, expected) => {
  expect(widenProviderConstraint(constraint, '6.46.0')).toBe(expected)
})
