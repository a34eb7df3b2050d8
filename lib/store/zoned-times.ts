import { PrismaPg } from '@prisma/adapter-pg'
import type { SqlDriverAdapter, SqlQuery, SqlQueryable } from '@prisma/driver-adapter-utils'
import pg from 'pg'

/**
 * Prisma's adapter drops the offset of each time that it sends or receives, which is right only in a session on UTC.
 * A pooler refuses or loses the setting for that, so this one keeps the offset in both directions.
 */
export class ZonedTimesAdapter extends PrismaPg {
  constructor(config: pg.PoolConfig) {
    super({ ...config, Client: ZonedTimesClient })
  }

  override async connect(): ReturnType<PrismaPg['connect']> {
    const adapter = sendingOffsets(await super.connect())
    const begin: SqlDriverAdapter['startTransaction'] = adapter.startTransaction.bind(adapter)
    adapter.startTransaction = async (level) => sendingOffsets(await begin(level))
    return adapter
  }
}

function sendingOffsets<Queryable extends SqlQueryable>(queryable: Queryable): Queryable {
  const [query, execute] = [queryable.queryRaw.bind(queryable), queryable.executeRaw.bind(queryable)]
  queryable.queryRaw = (given) => query(withOffsets(given))
  queryable.executeRaw = (given) => execute(withOffsets(given))
  return queryable
}

/** The adapter leaves text as it is. */
function withOffsets({ sql, args, argTypes }: SqlQuery): SqlQuery {
  const asText = (value: unknown, isTime: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item) => asText(item, isTime))
    return value instanceof Date || (isTime && typeof value === 'string') ? new Date(value).toISOString() : value
  }
  return {
    sql,
    args: args.map((value, index) => asText(value, argTypes[index]?.scalarType === 'datetime')),
    argTypes: argTypes.map((type) => (type.scalarType === 'datetime' ? { ...type, scalarType: 'string' } : type)),
  }
}

const { TIMESTAMPTZ } = pg.types.builtins
const parseTime = pg.types.getTypeParser(TIMESTAMPTZ) as (text: string) => Date

/** The adapter gives its own parsers with each query, so only the client can replace one. */
class ZonedTimesClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config)
    const query = this.query.bind(this) as (config: unknown, ...rest: unknown[]) => unknown
    this.query = ((given: string | pg.QueryConfig, ...rest: unknown[]) =>
      query(typeof given === 'string' ? given : readingOffsets(given), ...rest)) as pg.Client['query']
  }
}

function readingOffsets(config: pg.QueryConfig): pg.QueryConfig {
  const types = config.types ?? pg.types
  const getTypeParser = (oid: Parameters<typeof types.getTypeParser>[0], format?: 'text' | 'binary'): unknown =>
    oid === TIMESTAMPTZ ? (text: string) => parseTime(text).toISOString() : types.getTypeParser(oid, format)
  return { ...config, types: { getTypeParser } as pg.CustomTypesConfig }
}
