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
  ci: ['terraform'],
  sample: ['terraform'],
  fleet: ['config', 'terragrunt', 'moves', 'ci'],
  analysis: ['fleet'],
  modules: ['analysis'],
  planner: ['modules'],
  upgrades: ['planner'],
  gate: ['upgrades'],
  graph: ['upgrades'],
  reports: ['graph', 'gate'],
  sources: ['config'],
  store: ['planner'],
  scan: ['sources', 'store'],
  verify: ['scan', 'upgrades'],
  dashboard: ['reports', 'store'],
  access: ['config'],
  server: ['access', 'sources', 'store'],
  cli: ['reports', 'sample', 'verify', 'server'],
}
/** Everything but these folders themselves uses them through their index.ts. */
const WITH_INDEX = ['analysis', 'modules', 'planner', 'upgrades', 'gate']
/** These take plain data and return plain data. */
const PURE = ['hcl', 'terraform', 'config', 'terragrunt', 'moves', 'ci', 'fleet', ...WITH_INDEX, 'graph', 'reports']
const IO = {
  regex: '^(node:(fs|net|https?|child_process)|pg$|@aws-sdk/|@prisma/)',
  message: 'This folder does no I/O.',
}

const INTERNALS = {
  // The verdicts are also for the browser, which must not load the rest.
  regex: `^@/lib/(${WITH_INDEX.join('|')})/(?!verdicts$)`,
  message: "Import it from the folder's index.ts.",
}
const SOLVER_ONLY = {
  regex: '/state-features$',
  importNames: ['failureOf'],
  message: 'Ask the read. Only the analysis and the solver compare releases with states.',
}

const FOLDERS = readdirSync(new URL('lib', import.meta.url)).filter((name) => !name.startsWith('.'))
const reachableFrom = (folder) => [folder, ...MAY_IMPORT[folder].flatMap(reachableFrom)]

function importsOf(files, folder, more = []) {
  const forbidden = FOLDERS.filter((other) => !reachableFrom(folder).includes(other)).join('|')
  const upwards = {
    regex: `^(@/lib/(${forbidden})(/|$)|@/(test|scripts)/${files.startsWith('lib') ? '|@/(app|components)/' : ''})`,
    message: 'This goes against the direction in docs/architecture.md.',
  }
  const patterns = [
    upwards,
    ...(PURE.includes(folder) ? [IO] : []),
    ...(WITH_INDEX.includes(folder) ? [] : [INTERNALS]),
    ...more,
  ]
  return { files: [`${files}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } }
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
      'no-restricted-syntax': [
        'error',
        {
          selector: "ImportDeclaration[importKind='value'][source.value='zod'] > ImportSpecifier[imported.name='z']",
          message: "Write `import * as z`, or the bundle gets all of Zod's locales and starts more slowly.",
        },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  FOLDERS.map((folder) => importsOf(`lib/${folder}`, folder, folder === 'analysis' ? [] : [SOLVER_ONLY])),
  importsOf('lib/upgrades/binary/plan', 'upgrades'),
  importsOf('{app,components}', 'dashboard'),
)
