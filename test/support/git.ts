import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { devNull } from 'node:os'
import { pathToFileURL } from 'node:url'
import { type Files, temporaryDirectory, writeFiles } from './temporary'

/** Runs git, untouched by the developer's own settings, and returns what it printed. */
export function git(directory: string, args: string[], input?: string): string {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
    NODE_ENV: process.env.NODE_ENV,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  }
  const identity = ['-c', 'user.name=tfleet tests', '-c', 'user.email=tests@example.com']
  return execFileSync('git', [...identity, ...args], {
    cwd: directory,
    env,
    input,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim()
}

export class TestRepo {
  readonly url: string

  constructor(readonly directory: string) {
    this.url = pathToFileURL(directory).href
  }

  git(...args: string[]): string {
    return git(this.directory, args)
  }

  /** Writes the files over what is there, commits, and returns the commit's id. */
  commit(files: Files = {}, message = 'Change files'): string {
    writeFiles(this.directory, files)
    this.git('add', '--all', '--force')
    this.git('commit', '--quiet', '--allow-empty', '--message', message)
    return this.git('rev-parse', 'HEAD')
  }

  /** Tags the last commit, and moves the tag if it exists. */
  tag(name: string, { annotated = false } = {}): void {
    this.git('tag', '--force', ...(annotated ? ['--annotate', '--message', name] : []), name)
  }

  /** Commits and tags, and returns the commit's id. */
  release(name: string, files: Files = {}): string {
    const commit = this.commit(files, `Release ${name}`)
    this.tag(name)
    return commit
  }
}

/** A repo on the branch `main`, with one commit of the files. */
export function makeRepo(files: Files = {}, directory = temporaryDirectory()): TestRepo {
  mkdirSync(directory, { recursive: true })
  const repo = new TestRepo(directory)
  repo.git('init', '--quiet', '--initial-branch=main')
  repo.commit(files, 'Start')
  return repo
}
