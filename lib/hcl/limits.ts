/** Bounds on what one file or one stack may cost. docs/sources.md lists them for users. */
export const LIMITS = {
  fileBytes: 4 * 1024 * 1024,
  nesting: 200,
  errorsPerFile: 20,
  evaluationDepth: 600,
  evaluationSteps: 2_000_000,
  yamlValues: 1_000_000,
} as const
