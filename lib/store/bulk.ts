import { Prisma } from './generated/client'

const BATCH_CHARACTERS = 4_000_000
const PAGE_ROWS = 2000

/** JSON.stringify escapes only a surrogate that lacks its pair. An escaped backslash is matched to step over it. */
const UNSTORABLE = /\\\\|\\u(?:0000|d[89a-f][\da-f]{2})/g

/** Postgres refuses a whole statement for one NUL or half a surrogate pair, so they become U+FFFD. */
export function storableJson(value: unknown): string {
  const json = JSON.stringify(value)
  return json.includes('\\u') ? json.replace(UNSTORABLE, (found) => (found === '\\\\' ? found : '\ufffd')) : json
}

export function storableText(text: string): string {
  return JSON.parse(storableJson(text)) as string
}

/** For a `json` column that is written through a model. */
export function asDocument(value: object): Prisma.InputJsonValue {
  return JSON.parse(storableJson(value)) as Prisma.InputJsonValue
}

/** Documents are written by tfleet from values of the same type, and migrations keep them so. */
export function fromDocument<Value>(document: unknown): Value {
  return document as Value
}

/** Hands the rows over as JSON arrays for `json_to_recordset`, which costs a fraction of Prisma's `createMany`. */
export async function writeInBatches(
  rows: Iterable<object>,
  write: (batch: Prisma.Sql) => Promise<unknown>,
): Promise<void> {
  let batch: string[] = []
  let characters = 0
  const flush = async (): Promise<void> => {
    await write(Prisma.sql`${`[${batch.join(',')}]`}::json`)
    batch = []
    characters = 0
  }
  for (const row of rows) {
    const json = storableJson(row)
    batch.push(json)
    characters += json.length
    if (characters >= BATCH_CHARACTERS) await flush()
  }
  if (batch.length > 0) await flush()
}

/** For `= ANY(…)`. One parameter holds them all, where `IN` would take one each. */
export function textArray(values: readonly string[]): Prisma.Sql {
  return Prisma.sql`ARRAY(SELECT json_array_elements_text(${storableJson(values)}::json))`
}

/** Keeps one page of text in memory at a time, and lets other work run between pages. */
export async function readInPages<Row>(
  readPage: (take: number, last: Row | undefined) => Promise<Row[]>,
): Promise<Row[]> {
  const pages = [await readPage(PAGE_ROWS, undefined)]
  while (pages.at(-1)?.length === PAGE_ROWS) pages.push(await readPage(PAGE_ROWS, pages.at(-1)?.at(-1)))
  return pages.flat()
}
