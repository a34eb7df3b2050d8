import { LogOut } from 'lucide-react'
import { headers } from 'next/headers'
import type { ReactNode } from 'react'

/** The server in front of Next signs people in, and says who it is in request headers. */
export async function Account(): Promise<ReactNode> {
  const request = await headers()
  const encoded = request.get('x-tfleet-user')
  const user = encoded && decodeURIComponent(encoded)
  return (
    <>
      {user && (
        <span title={user} className="max-w-32 min-w-0 truncate text-muted">
          {user}
        </span>
      )}
      {request.has('x-tfleet-sign-out') && (
        <form method="post" action="/auth/logout">
          <button aria-label="Sign out" title="Sign out" className="button px-2">
            <LogOut size={14} aria-hidden />
          </button>
        </form>
      )}
    </>
  )
}
