import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { migrate, migrationsDirectory, readMigrations } from '@/lib/store/migrate'
import { startMemoryDatabase } from './memory-database'
import { diffSchema } from './schema-diff'

const [name = ''] = process.argv.slice(2)
if (!/^[a-z][a-z\d_]*$/.test(name)) {
  console.error('Name the migration in snake case: npm run migration -- add_stack_notes')
  process.exit(2)
}

const database = await startMemoryDatabase()
const client = new pg.Client(database.url)
await client.connect()
await migrate(client)
await client.end()
const sql = await diffSchema(database.url, readFileSync('prisma/schema.prisma', 'utf8'))
await database.stop()

if (sql) {
  const folder = join(migrationsDirectory(), `${String(readMigrations().length + 1).padStart(4, '0')}_${name}`)
  mkdirSync(folder)
  writeFileSync(join(folder, 'migration.sql'), sql)
  console.log(`Wrote ${folder}. Read it before you commit it: it must keep the data that is there.`)
} else {
  console.log('The migrations already give this schema.')
}
