// The layout imports this, so that the pages' copy of the code answers every API route too.
import { answerRoutesWithThisCopy } from '@/lib/dashboard/shared-routes'
import './metrics/route'
import './v1/graph/route'
import './v1/graph/stacks/[id]/route'
import './v1/migrations/[name]/route'
import './v1/migrations/route'
import './v1/report/route'
import './v1/scans/route'
import './v1/search/route'
import './v1/status/route'
import './v1/summaries/route'
import './v1/upgrades/route'

answerRoutesWithThisCopy()
