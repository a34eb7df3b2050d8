/** The names by which waivers, filters and reports know the rules. */
export const RULE_IDS = [
  'broken-read',
  'dependency-outputs',
  'dormant-state',
  'encryption-key',
  'floating-version',
  'language',
  'legacy-providers',
  'missing-ref',
  'module-ref',
  'newer-target',
  'no-code',
  'no-state',
  'outside-readers',
  'own-state',
  'pending-destroy',
  'pin-conflict',
  'pin-drift',
  'producer-unreadable',
  'reader-breaks',
  'reader-may-break',
  'refused-moves',
  'required-stop',
  'required-version',
  'shared-state',
  'stale-source',
  'stranded-objects',
  'tag-jump',
  'tool-switch',
  'unbounded-provider',
  'unknown-producer',
  'unknown-reader',
  'unread-module',
  'unread-reader',
  'unreadable-code',
  'unreadable-state',
  'unresolved-read',
] as const

export type RuleId = (typeof RULE_IDS)[number]

export function isRuleId(text: string): text is RuleId {
  return RULE_IDS.some((id) => id === text)
}
