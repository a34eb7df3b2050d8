import { expect, test } from 'vitest'
import { faster, median, percentile, tableLine, under, within } from '@/scripts/bench/figures'

test('a percentile is a value that was measured', () => {
  const descending = Array.from({ length: 200 }, (_, index) => 200 - index)
  expect([percentile(descending, 95), percentile([1, 100, 20], 95), median([1, 100, 20])]).toEqual([190, 100, 20])
  expect(() => median([])).toThrow('a measurement')
})

test('a line shows the figure beside its baseline, and whether the target is met', () => {
  const baseline = { name: 'other', time: 15_000 }
  expect(
    [
      faster('a', 3000, baseline, 5),
      faster('b', 3010, baseline, 5),
      within('c', 30_000, baseline, 1.5),
      under('d', 120, 300),
      under('e', 1000, 1000),
    ].map(tableLine),
  ).toEqual([
    '| a | 3.00 s | 15.0 s, other | 5.00× as fast | at least 5× | yes |',
    '| b | 3.01 s | 15.0 s, other | 4.98× as fast | at least 5× | **no** |',
    '| c | 30.0 s | 15.0 s, other | 2.00× the time | at most 1.5× | **no** |',
    '| d | 120 ms |  |  | under 300 ms | yes |',
    '| e | 1.00 s |  |  | under 1.00 s | **no** |',
  ])
})
