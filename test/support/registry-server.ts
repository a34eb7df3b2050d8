import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface Served {
  url: string
  server: Server
  stop(): Promise<void>
}

/** A web server on a free loopback port. */
export async function serve(handle: (request: IncomingMessage, response: ServerResponse) => void): Promise<Served> {
  const server = createServer(handle)
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening))
  const stop = (): Promise<void> =>
    new Promise((stopped) => {
      server.close(() => stopped())
      server.closeAllConnections()
    })
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server, stop }
}

export interface RegistryServer extends Served {
  /** By `namespace/name/provider` and version: where its files are. */
  modules: Record<string, Record<string, string>>
  /** Served as they are, by path. */
  files: Record<string, Uint8Array>
  requests: { path: string; authorization: string | undefined }[]
  /** What the API demands, if set. */
  token?: string
  /** Gives locations in a JSON body, as OpenTofu's registry does. */
  locationInBody?: boolean
  /** Answers in the registry's place by returning true. */
  intercept?: (path: string, response: ServerResponse) => unknown
}

/** A module registry. Give its `url` in `modules.registries`. */
export async function startRegistry(modules: RegistryServer['modules'] = {}): Promise<RegistryServer> {
  const served = await serve((request, response) => {
    const { authorization } = request.headers
    registry.requests.push({ path: request.url ?? '', authorization })
    const path = new URL(request.url ?? '', registry.url).pathname
    const json = (body: unknown): unknown => response.end(JSON.stringify(body))
    if (registry.intercept?.(path, response)) return
    if (registry.files[path]) return response.end(registry.files[path])
    if (path === '/.well-known/terraform.json') return json({ 'modules.v1': '/api/modules/' })
    if (registry.token && authorization !== `Bearer ${registry.token}`) return response.writeHead(401).end()

    const [, name = '', version] = /^\/api\/modules\/(.+?)\/(?:versions|([^/]+)\/download)$/.exec(path) ?? []
    const versions = registry.modules[name]
    if (versions && !version)
      return json({ modules: [{ versions: Object.keys(versions).map((version) => ({ version })) }] })
    const location = versions?.[decodeURIComponent(version ?? '')]
    if (!location) return response.writeHead(404).end()
    return registry.locationInBody ? json({ location }) : response.writeHead(204, { 'X-Terraform-Get': location }).end()
  })
  const registry: RegistryServer = { ...served, modules, files: {}, requests: [] }
  return registry
}
