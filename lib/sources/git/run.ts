import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { devNull } from 'node:os'
import { codeOf, UserError } from '@/lib/common/errors'
import { decodeText, redactUrls } from '@/lib/common/text'
import { causeOf } from '../system-errors'

export interface GitOptions {
  input?: string
  /** Allows the network, and ends git when it has said nothing for this long. */
  remoteSilenceMs?: number
}

const MAX_RUN_MS = 30 * 60_000
const MAX_OUTPUT_BYTES = 1024 ** 3
const KEPT_ERROR_CHARACTERS = 8192

/** These outrank a repository's own config, which could otherwise name programs to run. */
const SETTINGS = [
  'core.fsmonitor=',
  `core.hooksPath=${devNull}`,
  'core.logAllRefUpdates=false',
  'fetch.unpackLimit=1',
  'gc.autoDetach=false',
].flatMap((setting) => ['-c', setting])

/** Set when tfleet runs in a git hook. They would point git at another repository, or trace credentials. */
const UNWANTED_VARIABLE =
  /^(GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE|GRAFT_FILE|TRACE.*|CURL_VERBOSE)|SSH_ASKPASS)$/

const running = new Set<ChildProcess>()
process.once('exit', () => running.forEach(kill))

function environment(protocols: string): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    GIT_ALLOW_PROTOCOL: protocols,
    GIT_TERMINAL_PROMPT: '0',
    // Not `credential.interactive`, which from git 2.47 on also turns off GIT_ASKPASS.
    GCM_INTERACTIVE: 'never',
    GIT_NO_LAZY_FETCH: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    LC_ALL: 'C',
  }
  for (const name of Object.keys(env)) if (UNWANTED_VARIABLE.test(name)) env[name] = undefined
  return env
}

/** Resolves to git's output, or rejects with a UserError whose message is the cause alone. */
export async function runGit(args: string[], options?: GitOptions): Promise<string> {
  return decodeText(await runGitForBytes(args, options))
}

export function runGitForBytes(args: string[], { input, remoteSilenceMs }: GitOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // In a session of its own, ssh finds no terminal to prompt on, and one signal ends git with its helpers.
    const child = spawn('git', [...SETTINGS, ...args], {
      env: environment(remoteSilenceMs ? 'https:http:ssh:git:file' : 'none'),
      detached: process.platform !== 'win32',
    })
    running.add(child)
    const giveUp = (reason: string): void => {
      kill(child)
      reject(new UserError(reason))
    }
    const silenceMs = remoteSilenceMs ?? MAX_RUN_MS
    const silence = setTimeout(giveUp, silenceMs, `timed out, with no answer for ${silenceMs / 1000} s`)
    const deadline = setTimeout(giveUp, MAX_RUN_MS, `timed out after ${MAX_RUN_MS / 60_000} minutes`)
    const output: Buffer[] = []
    let errors = ''
    child.stdout.on('data', (chunk: Buffer) => {
      silence.refresh()
      output.push(chunk)
    })
    child.stderr.on('data', (chunk: Buffer) => {
      silence.refresh()
      errors = (errors + decodeText(chunk)).slice(-KEPT_ERROR_CHARACTERS)
    })
    // Git may exit without reading its input, and its status then tells why.
    child.stdin.on('error', () => {}).end(input)
    child.on('error', (error) => reject(notStarted(error)))
    child.on('close', (status) => {
      clearTimeout(silence)
      clearTimeout(deadline)
      running.delete(child)
      if (status === 0) resolve(Buffer.concat(output))
      else reject(new UserError(complaintIn(errors)))
    })
  })
}

/** For file trees, which are synchronous. Gives what git printed, even if it then failed. */
export function runGitSync(args: string[], input: string): Buffer {
  const { stdout, error } = spawnSync('git', [...SETTINGS, ...args], {
    env: environment('none'),
    input,
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: MAX_RUN_MS,
  })
  if (error && codeOf(error) !== 'EPIPE') throw notStarted(error)
  return stdout
}

export function linesOf(output: string): string[] {
  return output.split('\n').filter(Boolean)
}

function kill(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL')
  } catch {
    child.kill('SIGKILL')
  }
}

function notStarted(error: Error): UserError {
  return new UserError(codeOf(error) === 'ENOENT' ? 'git is not installed' : `git could not run: ${causeOf(error)}`)
}

const REMEDIES: [symptom: RegExp, remedy: string][] = [
  [
    /REMOTE HOST IDENTIFICATION HAS CHANGED/,
    "The host's key is not the one in known_hosts. Find out why before you replace it",
  ],
  [
    /Host key verification failed/,
    "Add the host's key to known_hosts, as `ssh-keyscan` prints it, after you have checked its fingerprint",
  ],
  [/Permission denied \(.*publickey/, 'Give ssh a key that the host accepts, in ~/.ssh, an agent or GIT_SSH_COMMAND'],
  [
    /SSL certificate|certificate (verification failed|signer not trusted)/,
    'For a private CA, set GIT_SSL_CAINFO to a PEM file with its certificate',
  ],
]

/** The first fatal line names the cause, unless ssh has said it before. */
function complaintIn(errors: string): string {
  const lines = errors.split(/[\r\n]+/).filter((line) => line.trim() !== '')
  const fatal = lines.findIndex((line) => /^(fatal|error):/.test(line))
  const isVague = /Could not read from remote|unable to connect to/.test(lines[fatal] ?? '')
  const line = (isVague ? (lines[fatal - 1] ?? lines[fatal + 1]) : lines[fatal]) ?? lines.at(-1) ?? 'git failed'
  if (/could not read (Username|Password)/.test(line)) return 'it asks for credentials, and git has none for it'
  const cause = redactUrls(line.replace(/^(fatal|error): (unable to access '.*?': )?/i, ''))
    .replace(/[.\s]+$/, '')
    .slice(0, 300)
  const remedy = REMEDIES.find(([symptom]) => symptom.test(errors))?.[1]
  return remedy ? `${cause}. ${remedy}` : cause
}
