// A scan asks the public registries about providers unless it is offline. In tests, and in the processes that they
// start, such a request fails as if there were no network.
const isLoopback = ({ hostname }) =>
  hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname)
const { fetch } = globalThis

globalThis.fetch = (resource, options) => {
  const url = new URL(resource instanceof Request ? resource.url : resource)
  if (!/^https?:$/.test(url.protocol) || isLoopback(url)) return fetch(resource, options)
  return Promise.reject(new TypeError('fetch failed', { cause: new Error('tests reach loopback only') }))
}
