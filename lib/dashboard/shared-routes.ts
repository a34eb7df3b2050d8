// Next builds API routes and pages a copy each of the code, and so each would hold and judge the fleet for itself.
// They cannot share a view, since one copy's releases are not `===` to the other's. So the pages' copy also loads the
// routes, and the routes' copy hands each request to it whole.

const own = new Map<string, unknown>()
const shared = globalThis as { tfleetRoutes?: ReadonlyMap<string, unknown> }

/** @param name the method and the path */
export function sharedRoute<Args extends unknown[]>(
  name: string,
  handler: (...args: Args) => Promise<Response>,
): (...args: Args) => Promise<Response> {
  own.set(name, handler)
  return (...args) => ((shared.tfleetRoutes?.get(name) as typeof handler | undefined) ?? handler)(...args)
}

export function answerRoutesWithThisCopy(): void {
  shared.tfleetRoutes = own
}
