import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { PrismaPg } from '@prisma/adapter-pg'
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils'
import type { SchemaEngine } from '@prisma/schema-engine-wasm'
import pg from 'pg'

interface Bindings extends WebAssembly.ModuleImports {
  __wbg_set_wasm(exports: WebAssembly.Exports): void
}

const { CHAR, TEXT } = pg.types.builtins

let engineClass: Promise<typeof SchemaEngine> | undefined

/**
 * The SQL that takes the database to the schema; '' if they agree. `prisma migrate diff` needs a binary that is
 * downloaded at install time, and reports no difference when it lacks it, so this drives the same engine as WebAssembly.
 */
export async function diffSchema(connectionString: string, schema: string): Promise<string> {
  const pool = new pg.Pool({ connectionString, max: 1 })
  try {
    const adapter = bindMigrationAwareSqlAdapterFactory(catalogAwareAdapter(pool))
    const Engine = await (engineClass ??= loadEngine())
    const engine = await Engine.new({ datamodels: [['schema.prisma', schema]] }, () => {}, adapter)
    const files = [{ path: 'schema.prisma', content: schema }]
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    })
    return exitCode === 0 ? '' : (stdout ?? '')
  } finally {
    await pool.end()
  }
}

async function loadEngine(): Promise<typeof SchemaEngine> {
  const folder = dirname(createRequire(import.meta.url).resolve('@prisma/schema-engine-wasm/schema_engine_bg'))
  const bindings = (await import(join(folder, 'schema_engine_bg.js'))) as Bindings
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } })
  const wasm = readFileSync(join(folder, 'schema_engine_bg.wasm'))
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': bindings })
  bindings.__wbg_set_wasm(instance.exports)
  const start = instance.exports.__wbindgen_start as () => void
  start()
  return bindings.SchemaEngine as unknown as typeof SchemaEngine
}

/** The adapter refuses the catalog's one-byte "char" type. It is shown text, and the engine is told the truth. */
function catalogAwareAdapter(pool: pg.Pool): PrismaPg {
  let charColumns: number[] = []
  const query = pool.query.bind(pool)
  Object.assign(pool, {
    async query(config: pg.QueryConfig, values?: unknown[]): Promise<pg.QueryResult> {
      const result = await query(config, values)
      charColumns = result.fields.flatMap(({ dataTypeID }, index) => (dataTypeID === CHAR ? [index] : []))
      for (const field of result.fields) if (field.dataTypeID === CHAR) field.dataTypeID = TEXT
      return result
    },
  })
  const factory = new PrismaPg(pool)
  const connect = factory.connect.bind(factory)
  factory.connect = async () => {
    const adapter = await connect()
    const queryRaw = adapter.queryRaw.bind(adapter)
    adapter.queryRaw = async (statement) => {
      const result = await queryRaw(statement)
      for (const index of charColumns) result.columnTypes[index] = ColumnTypeEnum.Character
      return result
    }
    return adapter
  }
  return factory
}
