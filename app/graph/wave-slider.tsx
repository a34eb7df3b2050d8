import type { ReactNode } from 'react'

export function WaveSlider({
  waves,
  wave,
  onChange,
}: {
  waves: number
  wave: number
  onChange(wave: number): void
}): ReactNode {
  if (waves === 0) return <span className="mr-2 text-muted">The plan has no waves</span>
  const text = wave === 0 ? 'Today' : `After wave ${wave} of ${waves}`
  return (
    <label className="mr-2 flex shrink-0 items-center gap-2">
      <span className="text-muted">Plan</span>
      <input
        type="range"
        aria-label="Wave"
        aria-valuetext={text}
        min={0}
        max={waves}
        value={wave}
        className="w-36 cursor-pointer accent-accent"
        onChange={({ target }) => onChange(target.valueAsNumber)}
      />
      <span className="min-w-32 font-medium whitespace-nowrap tabular-nums">{text}</span>
    </label>
  )
}
