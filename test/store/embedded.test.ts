import { emptyMemoryDatabase } from '../support/database'
import { describeStore } from './store-contract'

describeStore(emptyMemoryDatabase)
