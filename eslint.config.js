import { readdirSync } from 'node:fs'
import next from 'eslint-config-next/core-web-vitals'
import typescript from 'typescript-eslint'

/** What each folder of lib/ may import, along with whatever those may. docs/architecture.md gives the reasons. */
const MAY_IMPORT = {
  common: [],
  hcl: ['common'],
  terraform: ['hcl'],
  config: ['terraform'],
  terragrunt: ['terraform'],
  moves: ['terraform'],
  sample: ['terraform'],
  fleet: ['config', 'terragrunt', 'moves'],
  readiness: ['fleet'],
  graph: ['readiness'],
  reports: ['graph'],
  sources: ['config'],
  store: ['readiness'],
  scan: ['sources', 'store'],
  dashboard: ['reports', 'store'],
  access: ['config'],
  server: ['access', 'sources', 'store'],
  cli: ['reports', 'sample', 'scan', 'server'],
}
/** These take plain data and return plain data. */
const PURE = ['hcl', 'terraform', 'config', 'terragrunt', 'moves', 'fleet', 'readiness', 'graph', 'reports']
const IO = {
  regex: '^(node:(fs|net|https?|child_process)|pg$|@aws-sdk/|@prisma/)',
  message: 'This folder does no I/O.',
}

const FOLDERS = readdirSync(new URL('lib', import.meta.url)).filter((name) => !name.startsWith('.'))
const reachableFrom = (folder) => [folder, ...MAY_IMPORT[folder].flatMap(reachableFrom)]

function importsOf(files, folder, more = []) {
  const forbidden = FOLDERS.filter((other) => !reachableFrom(folder).includes(other)).join('|')
  const upwards = {
    regex: `^(@/lib/(${forbidden})/|@/(test|scripts)/${files.startsWith('lib') ? '|@/(app|components)/' : ''})`,
    message: 'This goes against the direction in docs/architecture.md.',
  }
  return { files: [`${files}/**`], rules: { 'no-restricted-imports': ['error', { patterns: [upwards, ...more] }] } }
}

export default typescript.config(
  { ignores: ['dist', '.next', '.cache', '.tfleet', 'lib/store/generated', 'next-env.d.ts'] },
  { files: ['{app,components}/**'], extends: [next] },
  typescript.configs.strict,
  {
    files: ['{app,components,lib,scripts}/**/*.{ts,tsx}'],
    languageOptions: { parser: typescript.parser, parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  FOLDERS.map((folder) => importsOf(`lib/${folder}`, folder, PURE.includes(folder) ? [IO] : [])),
  importsOf('{app,components}', 'dashboard'),
)
