import { FlaskConical } from 'lucide-react'
import type { ReactNode } from 'react'

export function SampleLabel(): ReactNode {
  return (
    <p className="flex items-center gap-2 border-b bg-accent/8 px-6 py-1.5 text-xs">
      <FlaskConical size={13} className="shrink-0 text-accent" aria-hidden />
      <span>
        <strong className="font-semibold">Sample fleet.</strong> These stacks are generated. To scan your own, run{' '}
        <code className="font-mono select-all">npm start -- --repo ./live --state s3://my-bucket</code>
      </span>
    </p>
  )
}
