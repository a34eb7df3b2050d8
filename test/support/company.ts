// What stands between tfleet and its sources in a company. All of it is real, and listens on loopback.
import { execFileSync, spawn, type SpawnOptions } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer as createHttpsServer } from 'node:https'
import { type AddressInfo, connect } from 'node:net'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { request } from 'node:http'
import getPort from 'get-port'
import { temporaryDirectory, writeFiles } from './temporary'
import { toolPath } from './tools'
import { until } from './until'

export interface Certificates {
  /** The paths of PEM files. */
  ca: string
  cert: string
  key: string
}

const cleanUps: (() => void)[] = []
process.once('exit', () => cleanUps.forEach((cleanUp) => cleanUp()))

/** A folder that a server which gives up root can still read. */
function openDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'tfleet-company-'))
  cleanUps.push(() => rmSync(directory, { recursive: true, force: true }))
  chmodSync(directory, 0o755)
  return directory
}

/** A new private CA, and its certificate for 127.0.0.1. That is not valid for `localhost`. */
export function privateCa(): Certificates {
  const cwd = openDirectory()
  const make = (name: string, ...more: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`]
    const args = ['req', '-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.pem`, ...key, ...more]
    execFileSync('openssl', args, { cwd, stdio: 'ignore' })
    chmodSync(join(cwd, `${name}.key`), 0o644)
  }
  make('ca')
  make(
    'server',
    ...['-CA', 'ca.pem', '-CAkey', 'ca.key'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=CA:FALSE'],
  )
  return { ca: join(cwd, 'ca.pem'), cert: join(cwd, 'server.pem'), key: join(cwd, 'server.key') }
}

async function start(program: string, args: string[], port: number, options: SpawnOptions = {}) {
  const child = spawn(toolPath('debian', program), args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
  let log = ''
  for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (chunk) => (log += chunk))
  const stop = () => void child.kill('SIGKILL')
  cleanUps.push(stop)
  await until(program, async () => {
    if (child.exitCode !== null) throw new Error(`${program} ended:\n${log}`)
    const socket = connect(port, '127.0.0.1')
    return once(socket, 'connect').then(
      () => socket.destroy(),
      () => null,
    )
  })
  return { stop, log: () => log }
}

/** Tinyproxy, which demands a login. It connects to 127.0.0.1 alone. */
export async function startProxy() {
  const port = await getPort({ host: '127.0.0.1' })
  const directory = temporaryDirectory()
  writeFiles(directory, {
    hosts: '^127\\.0\\.0\\.1$\n',
    config: `Listen 127.0.0.1\nPort ${port}\nBasicAuth staff hunter2\nLogLevel Connect\nFilter "${directory}/hosts"\nFilterDefaultDeny Yes\n`,
  })
  const { stop, log } = await start('tinyproxy', ['-d', '-c', join(directory, 'config')], port)
  return {
    url: `http://staff:hunter2@127.0.0.1:${port}`,
    stop,
    /** How many requests it has had for this server. */
    requestsFor: (url: string) =>
      log()
        .split('\n')
        .filter((line) => line.includes(' Request ') && line.includes(new URL(url).host)).length,
  }
}

/** PgBouncer in transaction mode, for clients that use TLS. Gives the URL of the same database through it. */
export async function startPgBouncer(databaseUrl: string, { cert, key }: Certificates) {
  const port = await getPort({ host: '127.0.0.1' })
  const directory = openDirectory()
  const settings = [
    ...['[databases]', `* = host=127.0.0.1 port=${new URL(databaseUrl).port}`, '[pgbouncer]'],
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', 'pool_mode = transaction'],
    // Fewer than tfleet opens, so that its transactions do change sessions.
    ...['default_pool_size = 3', 'auth_type = scram-sha-256', `auth_file = ${directory}/users`],
    ...['client_tls_sslmode = require', `client_tls_cert_file = ${cert}`, `client_tls_key_file = ${key}`],
  ]
  writeFiles(directory, { config: settings.join('\n'), users: '"postgres" "hunter2"\n' })
  const asUser = process.getuid?.() === 0 ? ['-u', 'postgres'] : []
  const { stop } = await start('pgbouncer', [...asUser, join(directory, 'config')], port)
  const through = (url: string) => Object.assign(new URL(url), { port: String(port), password: 'hunter2' }).href
  return { through, stop }
}

/** An sshd that lets one new key run git's commands, and nothing else. */
export async function startSshd() {
  const port = await getPort({ host: '127.0.0.1' })
  const directory = temporaryDirectory()
  const publicKey = (name: string) => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(directory, name)])
    return readFileSync(join(directory, `${name}.pub`), 'utf8')
  }
  const settings = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${directory}/host`, `AuthorizedKeysFile ${directory}/authorized`],
    ...['AuthenticationMethods publickey', 'StrictModes no', 'PidFile none'],
  ]
  writeFiles(directory, {
    config: settings.join('\n'),
    authorized: `restrict,command="git shell -c \\"$SSH_ORIGINAL_COMMAND\\"" ${publicKey('user')}`,
    known: `[127.0.0.1]:${port} ${publicKey('host')}`,
    changed: `[127.0.0.1]:${port} ${publicKey('stranger')}`,
    unknown: '',
  })
  const { stop } = await start('sshd', ['-D', '-e', '-f', join(directory, 'config')], port)
  return {
    stop,
    urlOf: (folder: string) => `ssh://${userInfo().username}@127.0.0.1:${port}${folder}`,
    /** For GIT_SSH_COMMAND. It reads none of the developer's own settings or keys. */
    command: (hosts: 'known' | 'unknown' | 'changed' = 'known', key: 'user' | 'stranger' = 'user') =>
      `ssh -F none -o IdentitiesOnly=yes -o IdentityAgent=none -o GlobalKnownHostsFile=none -o UserKnownHostsFile=${directory}/${hosts} -i ${directory}/${key}`,
  }
}

/** Ends TLS in front of a server that speaks plain HTTP. */
export async function behindTls(url: string, { cert, key }: Certificates) {
  const server = createHttpsServer({ cert: readFileSync(cert), key: readFileSync(key) }, (incoming, response) => {
    const { method, headers, url: path } = incoming
    incoming.pipe(
      request(url, { method, headers, path, agent: false }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      ),
    )
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => void server.close().closeAllConnections(),
  }
}
