import type { ClientRequest } from 'node:http'
import type { Socket } from 'node:net'
import { NodeHttpHandler } from '@smithy/node-http-handler'
import { HttpProxyAgent } from 'http-proxy-agent'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { cached } from '@/lib/common/collections'
import { codeOf } from '@/lib/common/errors'
import { isConnectionFailure, proxyFault, proxyFor } from '@/lib/common/proxy'

interface AgentOptions {
  keepAlive: true
  maxSockets: number
  ca: Buffer | undefined
}

type Handle = NodeHttpHandler['handle']

/** Sends each request directly or through the proxy. S3, STS and SSO share it, and NO_PROXY may name only one of them. */
export class ProxyingHandler extends NodeHttpHandler {
  private readonly proxied = new Map<string, NodeHttpHandler>()

  constructor(private readonly agentOptions: AgentOptions) {
    super({ httpAgent: agentOptions, httpsAgent: agentOptions })
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const { protocol, hostname, port } = request
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}`)
    const proxy = proxyFor(url)
    if (!proxy) return super.handle(request, options)
    const handler = cached(this.proxied, proxy.href, () => {
      const httpAgent = new HttpProxyAgent(proxy, this.agentOptions)
      return new NodeHttpHandler({ httpAgent, httpsAgent: new TunnelAgent(proxy, this.agentOptions) })
    })
    const answer = await handler.handle(request, options).catch((error: unknown) => {
      throw isConnectionFailure(error) ? proxyFault(proxy, url, codeOf(error) ?? '') : error
    })
    if (answer.response.statusCode === 407) throw proxyFault(proxy, url, 407)
    return answer
  }

  override destroy(): void {
    super.destroy()
    for (const handler of this.proxied.values()) handler.destroy()
  }
}

type ConnectOptions = Parameters<HttpsProxyAgent<string>['connect']>[1]

/**
 * The library trusts `ca` only for the proxy itself. It also hands on the proxy's refusal as the server's answer, and
 * a 403 would then be explained as a missing permission.
 */
class TunnelAgent extends HttpsProxyAgent<string> {
  override async connect(request: ClientRequest, options: ConnectOptions): Promise<Socket> {
    let status = 200
    request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode))
    const socket = await super.connect(request, { ...options, ca: this.connectOpts.ca } as ConnectOptions)
    if (status === 200) return socket
    throw proxyFault(this.proxy, new URL(`https://${request.getHeader('host')?.toString() ?? options.host}`), status)
  }
}
