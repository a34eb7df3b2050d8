import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from '@cdktn/hcl2json'
import { unique } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { parseHcl } from '@/lib/hcl/parse'
import { faster, formatBytes, median } from '../figures'
import type { Row } from '../lab'
import { repeatedly, timed } from '../timing'

const STACKS = 1000
const RUNS = 3

export const hcl: Row = async function* (lab) {
  const texts = readdirSync(lab.fleet(STACKS).directory, { recursive: true, withFileTypes: true })
    .filter(({ name }) => /\.(tf|hcl)$/.test(name))
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
  const pairs = await repeatedly(RUNS, async () => {
    const theirs = await timed(() => repeatedly(texts.length, (index) => parse('main.tf', texts[index] ?? '')))
    const ours = await timed(() => texts.map((text) => parseHcl(text)))
    for (const [index, { body, errors }] of ours.result.entries()) {
      const names = unique([...body.blocks.map(({ type }) => type), ...body.attributes.map(({ name }) => name)])
      assert.deepEqual([errors, names.sort()], [[], Object.keys(theirs.result[index] ?? {}).sort()])
    }
    return { ours: ours.time, theirs: theirs.time }
  })
  const work = `HCL parsing, ${formatNumber(texts.length)} files, ${formatBytes(texts.join('').length)}`
  const baseline = { name: 'hcl2json', time: median(pairs.map(({ theirs }) => theirs)) }
  yield faster(work, median(pairs.map(({ ours }) => ours)), baseline, 10)
}
