import type { ReactNode } from 'react'

const BOXES = [
  [0, 32],
  [120, 0],
  [120, 32],
  [120, 64],
  [240, 16],
]

/** Stands in for the picture while it is fetched or laid out. */
export function Placeholder({ children }: { children: ReactNode }): ReactNode {
  return (
    <div role="status" className="absolute inset-0 flex flex-col items-center justify-center gap-5 text-muted">
      <svg width={320} height={84} aria-hidden className="text-line motion-safe:animate-pulse">
        <path
          d="M80,42h40M80,42c20,0 20,-32 40,-32M80,42c20,0 20,32 40,32M200,10c20,0 20,16 40,16M200,42c20,0 20,-16 40,-16"
          fill="none"
          stroke="currentColor"
          strokeWidth={2}
        />
        {BOXES.map(([x, y]) => (
          <rect key={`${x} ${y}`} {...{ x, y }} width={80} height={20} rx={5} fill="currentColor" />
        ))}
      </svg>
      {children}
    </div>
  )
}
