import { emptyMemoryDatabase } from '../support/database'
import { describeScans } from './scan-contract'
import { describeSourceFaults } from './source-faults'

describeScans(emptyMemoryDatabase)
describeSourceFaults(emptyMemoryDatabase)
