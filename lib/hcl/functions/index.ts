import { Budget, type Functions, type Scope } from '../scope'
import { Unknown } from '../values'
import { COLLECTION_FUNCTIONS } from './collections'
import { ENCODING_FUNCTIONS } from './encoding'
import { PATH_FUNCTIONS } from './files'
import { NETWORK_FUNCTIONS } from './network'
import { SCALAR_FUNCTIONS } from './scalars'
import { STRING_FUNCTIONS } from './strings'

/** The functions whose result depends on their arguments alone. */
export const PURE_FUNCTIONS: Functions = new Map(
  Object.entries({
    ...STRING_FUNCTIONS,
    ...COLLECTION_FUNCTIONS,
    ...SCALAR_FUNCTIONS,
    ...ENCODING_FUNCTIONS,
    ...NETWORK_FUNCTIONS,
    ...PATH_FUNCTIONS,
  }),
)

/** What looks like a name may be a secret that lacks its quotes, so it is not repeated. */
export const NAME_IN_CONSTANT = 'a name cannot be used here; text needs quotes'

/** A scope with no names in it, for values that must be constant. */
export function constantScope(budget = new Budget()): Scope {
  return {
    lookup: () => new Unknown(NAME_IN_CONSTANT),
    findFunction: (name) => PURE_FUNCTIONS.get(name),
    budget,
  }
}
