import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { createProgram } from '@/lib/cli/program'
import { tfleet } from './support/cli'

const DOCS = readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))
const read = (file: string) => readFileSync(file, 'utf8')

/** As GitHub makes them. */
function anchorsOf(file: string): string[] {
  const headings = read(file).match(/(?<=^#+ ).*/gm) ?? []
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

it.each(['README.md', ...DOCS])('%s links only to files and headings that exist', (page) => {
  const links = read(page).match(/(?<=\]\()(?!https?:)[^)\s]+(?=\))/g) ?? []
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#')
    const file = path ? join(dirname(page), path) : page
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor))
  })
  expect(broken).toEqual([])
})

it('lists every page in the README', () => {
  expect(DOCS.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([])
})

it('documents every command and option', () => {
  const program = createProgram()
  const commands = program
    .createHelp()
    .visibleCommands(program)
    .filter((command) => command.name() !== 'help')
  const names = commands.flatMap((command) => [`tfleet ${command.name()}`, ...command.options.map(({ long }) => long!)])
  expect(names).toContain('--data-dir')
  expect(names.filter((name) => !read('docs/cli.md').includes(name))).toEqual([])
})

it('quotes real output in the README', async () => {
  const [, command = '', quoted = ''] =
    /`dist\/tfleet\.js (check .*?)`:\n\n```text\n(.*?)```/s.exec(read('README.md')) ?? []
  const { stdout } = await tfleet(command.split(' '))
  const lines = quoted.trimEnd().split('\n')
  expect(lines).toHaveLength(5)
  for (const line of lines) expect(stdout).toContain(line.replace(/ …$/, ''))
})
