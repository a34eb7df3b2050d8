import { emptyMemoryDatabase } from '../support/database'
import { describeReleasedDatabases } from './released-databases'
import { describeStore } from './store-contract'

describeStore(emptyMemoryDatabase)
describeReleasedDatabases(emptyMemoryDatabase)
