import { formatNumber } from '@/lib/common/text'
import { temporaryDirectory } from '@/test/support/temporary'
import { within } from '../figures'
import { type Shape, SHAPES } from '../fleet/shapes'
import type { Row } from '../lab'
import { timeCheck } from '../timing'
import { verifyReport } from '../verify'

/** Linear work then takes at most 10 times as long, and quadratic work up to 100 times. */
const GROWTH = 10

export const shapes: Row = async function* () {
  for (const shape of SHAPES) {
    const baseline = { name: formatNumber(shape.size), time: await measure(shape, shape.size) }
    const work = `\`check\`, ${formatNumber(shape.size * GROWTH)} ${shape.name}`
    yield within(work, await measure(shape, shape.size * GROWTH), baseline, GROWTH)
  }
}

async function measure(shape: Shape, size: number): Promise<number> {
  const fleet = shape.write(temporaryDirectory(), size)
  const { time, result } = await timeCheck(fleet.config)
  verifyReport(result, fleet)
  return time
}
