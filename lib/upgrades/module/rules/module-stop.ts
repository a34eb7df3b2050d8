import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { describeStops } from '@/lib/modules/intermediate-tags'
import { formatRelease } from '@/lib/terraform/version'
import type { FindingDraft } from '../../rule'
import type { ModuleRule } from '../upgrade'
import { describeJump, moduleOf, quotedList } from '../wording'

export const moduleStop: ModuleRule = {
  id: 'module-stop',
  title: 'It must apply a tag in between',
  check: ({ jumps }) =>
    jumps
      .filter(({ jump }) => jump.stops.length > 0)
      .map((call): FindingDraft => {
        const { destroyed, atRisk, stops, using, via } = call.jump
        const lost = unique([...destroyed, ...atRisk])
        const cause =
          atRisk.length > 0 ? `, since ${formatRelease(using)} can run \`moved\` blocks in the wrong order` : ''
        return {
          severity: 'blocker',
          message: `${describeJump(call)} in one apply ${destroyed.length > 0 ? 'would' : 'can'} destroy ${plural(lost.length, 'object')}${cause}: ${quotedList(lost)}.`,
          remedy: `Apply ${describeStops(stops, using)} first. The plan has a wave for each intermediate tag.`,
          evidence: [call.use.evidence],
          fix: { kind: 'apply-tags-first', module: moduleOf(call.use), tags: via },
        }
      }),
}
