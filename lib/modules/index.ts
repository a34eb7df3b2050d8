// What another tag of a module means for a stack: interface changes, lost objects and backports.
export { type Backport, backportCommands } from './backport'
export { changedDefaults } from './changed-defaults'
export { EXACT_PIN_ADVICE, exactPins } from './exact-pins'
export { type InterfaceChange, interfaceChanges, resourceChanges } from './interface-changes'
export { costsOf, effectsOf, type Outcome, OUTCOMES, suggestedBlocks, type TagEffect } from './tag-effect'
export { UNSEEN_REPLACEMENTS } from './tag-jump'
