import { emptyMemoryDatabase } from '../support/database'
import { describeEmptySources } from './empty-sources'
import { describeModuleOutages } from './module-outages'
import { describeScans } from './scan-contract'
import { describeSourceFaults } from './source-faults'

describeScans(emptyMemoryDatabase)
describeSourceFaults(emptyMemoryDatabase)
describeModuleOutages(emptyMemoryDatabase)
describeEmptySources(emptyMemoryDatabase)
