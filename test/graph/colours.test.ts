import { hcl, lab, rgb } from 'd3'
import { describe, expect, it } from 'vitest'
import { inkOn, UNKNOWN_COLOUR, versionScale } from '@/lib/graph/colours'
import { parseTarget } from '@/lib/upgrades/kinds'

// Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
const VISIONS = {
  normal: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998],
  deuteranopia: [0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294, 0.968881],
  tritanopia: [1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.3039],
}

function linear(colour) {
  const { r, g, b } = rgb(colour)
  return [r, g, b].map((value) => value / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
}

function seenWith(matrix, colour) {
  const channels = linear(colour)
  const [r, g, b] = [0, 3, 6]
    .map((row) => channels.reduce((sum, value, column) => sum + value * matrix[row + column], 0))
    .map((value) => Math.min(1, Math.max(0, value)))
    .map((v) => 255 * (v <= 0.0031308 ? 12.92 * v : 1.055 * v ** (1 / 2.4) - 0.055))
  return lab(rgb(r, g, b))
}

function distance(a, b) {
  return Math.hypot(a.l - b.l, a.a - b.a, a.b - b.b)
}

function contrast(...colours) {
  const levels = colours.map(linear).map(([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05)
  return Math.max(...levels) / Math.min(...levels)
}

const patches = (count) => Array.from({ length: count }, (_, patch) => `1.5.${patch}`)
const SIZES = [2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 40]

describe('the version scale', () => {
  it('orders releases by number, with OpenTofu last', () => {
    expect(['tofu-1.6.0', '1.10.0', '1.9.8', '0.12.17'].sort(parseTarget('1.9.8').compareVersions)).toEqual([
      '0.12.17',
      '1.9.8',
      '1.10.0',
      'tofu-1.6.0',
    ])
  })

  it.each(Object.entries(VISIONS))('keeps neighbours apart with %s vision', (_, matrix) => {
    for (const size of SIZES) {
      const seen = patches(size)
        .map(versionScale(patches(size)))
        .map((colour) => seenWith(matrix, colour))
      const closest = Math.min(...seen.slice(1).map((colour, index) => distance(colour, seen[index])))
      expect(closest, `${size} releases`).toBeGreaterThan(10)
    }
  })

  it('runs one way round the hues, from old to new', () => {
    const hues = patches(12)
      .map(versionScale(patches(12)))
      .map((colour) => hcl(colour).h)
    expect(hues).toEqual(hues.toSorted((a, b) => a - b))
  })

  it('gives an unknown version a grey that no release has', () => {
    const scale = versionScale(patches(12))
    expect(scale(null)).toBe(UNKNOWN_COLOUR)
    expect(hcl(UNKNOWN_COLOUR).c).toBeLessThan(6)
    for (const release of patches(12)) expect(hcl(scale(release)).c).toBeGreaterThan(25)
  })

  it('puts a release that it was not given between its neighbours', () => {
    const hues = ['1.3.9', '1.4.0', '1.5.7'].map(versionScale(['1.3.9', '1.5.7', '1.9.8'])).map((c) => hcl(c).h)
    expect(hues[0]).toBeLessThan(hues[1])
    expect(hues[1]).toBeLessThan(hues[2])
  })

  it.each([[[]], [['1.5.7']], [patches(9)]])('gives a colour beyond the ends of %j', (releases) => {
    for (const release of ['0.11.0', 'tofu-9.0.0']) expect(versionScale(releases)(release)).toMatch(/^#(?!0{6})\w{6}$/)
  })

  it('has an ink that shows on each colour', () => {
    for (const size of SIZES) {
      for (const colour of patches(size).map(versionScale(patches(size))))
        expect(contrast(colour, inkOn(colour))).toBeGreaterThan(4.5)
    }
  })
})
