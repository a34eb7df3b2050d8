import { describe, expect, it } from 'vitest'
import { burnDown } from '@/lib/dashboard/burn-down'
import { releaseFrom } from '@/lib/terraform/version'

const day = (number) => new Date(Date.UTC(2026, 0, number)).toISOString()
const change = (kind, from, to, count = 1) => ({ kind, from, to, count })

const HISTORY = [
  {
    at: day(1),
    changes: [
      change('first_seen', null, '1.5.6', 5),
      change('first_seen', null, null),
      change('first_seen', null, '1.9.8'),
    ],
  },
  { at: day(2), changes: [change('version_changed', '1.5.6', '1.5.7', 2)] },
  { at: day(3), changes: [change('version_changed', '1.5.7', '1.9.8', 2), change('retired', '1.5.6', null)] },
  { at: day(4), changes: [change('returned', null, '1.5.6')] },
]

const countsFor = (history, target, behind, at = day(9)) =>
  burnDown(history, releaseFrom(target), { at, behind }).map((point) => [new Date(point.at).getUTCDate(), point.behind])

describe('the burn-down', () => {
  it('has a point for each scan that changed how many stacks are behind', () => {
    expect(countsFor(HISTORY, '1.9.8', 4)).toEqual([
      [1, 6],
      [3, 3],
      [4, 4],
      [9, 4],
    ])
  })

  it('is drawn for any target from the same history', () => {
    expect(countsFor(HISTORY, '1.5.7', 4)).toEqual([
      [1, 6],
      [2, 4],
      [3, 3],
      [4, 4],
      [9, 4],
    ])
  })

  it('counts no Terraform release as having reached OpenTofu', () => {
    expect(countsFor(HISTORY, 'tofu-1.6.2', 7)).toEqual([
      [1, 7],
      [3, 6],
      [4, 7],
      [9, 7],
    ])
  })

  it('leaves out a scan that was published after the view', () => {
    expect(countsFor(HISTORY, '1.9.8', 3, day(3))).toEqual([
      [1, 6],
      [3, 3],
      [3, 3],
    ])
  })

  it('thins a long history and keeps both ends', () => {
    const history = Array.from({ length: 1000 }, (_, index) => ({
      at: day(index + 1),
      changes: [change('version_changed', '1.5.7', '1.9.8')],
    }))
    const points = burnDown(history, releaseFrom('1.9.8'), { at: day(1001), behind: 0 })
    expect(points.length).toBeLessThanOrEqual(201)
    expect([points[0]?.behind, points.at(-1)?.behind]).toEqual([999, 0])
  })
})
