// Writes the table of what each release accepts, from upstream's source. docs/development.md says how to run it.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '@/lib/common/package-root'
import { KNOWN_RELEASES } from '@/lib/terraform/compatibility/releases'
import { isWithin } from '@/lib/terraform/compatibility/span'
import { compareVersions, type Release, type Tool } from '@/lib/terraform/version'
import { DECLARED_BUT_REFUSED } from './declared-but-refused'
import { Clone } from './go-source'
import { namesIn } from './upstream-names'

interface Reading {
  release: Release
  names: string[]
  accepts(name: string): boolean
}

const IS_RESERVABLE = /^(variable-name|resource-type):/

function readReleases(tool: Tool, folder: string): Reading[] {
  const clone = new Clone(folder)
  const tags = clone.tags()
  return KNOWN_RELEASES[tool].flatMap((release) => {
    const exact = `v${release.version}`
    const candidates = tags.filter((tag) => tag.startsWith(`${exact}-rc`)).sort(compareVersions)
    const tag = tags.includes(exact) ? exact : candidates.at(-1)
    if (tag !== exact)
      console.warn(`${tool} has no tag ${exact}: ${tag ? `read ${tag}` : 'taken to be like the one before'}`)
    if (!tag) return []
    const { accepted, reserved, unchecked } = namesIn(clone.at(tag))
    const refused = Object.keys(DECLARED_BUT_REFUSED).filter((name) =>
      isWithin(DECLARED_BUT_REFUSED[name] ?? {}, release),
    )
    const accepts = (name: string): boolean => {
      if (IS_RESERVABLE.test(name)) return !reserved.includes(name)
      if (unchecked.some((prefix) => name.startsWith(prefix))) return true
      return accepted.includes(name) && !refused.some((prefix) => `${name}.`.startsWith(`${prefix}.`))
    }
    return [{ release, names: [...accepted, ...reserved], accepts }]
  })
}

/** As in `0.12.0-1.3.0 1.6.0-`, where each end is the first release that lacks the name. */
function rangesOf(name: string, readings: Reading[]): string {
  let text = ''
  let isOpen = false
  for (const { release, accepts } of readings) {
    if (accepts(name) === isOpen) continue
    text += isOpen ? release.version : ` ${release.version}-`
    isOpen = !isOpen
  }
  return text.trim()
}

const [terraformClone, opentofuClone] = process.argv.slice(2)
if (!terraformClone || !opentofuClone) throw new Error('Usage: write-table.ts TERRAFORM_CLONE OPENTOFU_CLONE')
const tools = [readReleases('terraform', terraformClone), readReleases('opentofu', opentofuClone)]
const names = [...new Set(tools.flat().flatMap((reading) => reading.names))].sort()
const rows = names.map((name) => `  "${name}": [${tools.map((tool) => `"${rangesOf(name, tool)}"`).join(', ')}]`)
writeFileSync(join(packageRoot(), 'lib/terraform/compatibility/names.json'), `{\n${rows.join(',\n')}\n}\n`)
