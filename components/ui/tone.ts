export type Tone = 'danger' | 'warning' | 'success' | 'accent' | 'neutral'

export const TONES: Record<Tone, { text: string; tint: string; border: string }> = {
  danger: { text: 'text-danger', tint: 'bg-danger/8', border: 'border-danger/30' },
  warning: { text: 'text-warning', tint: 'bg-amber/12', border: 'border-amber/45' },
  success: { text: 'text-success', tint: 'bg-success/8', border: 'border-success/30' },
  accent: { text: 'text-accent', tint: 'bg-accent/8', border: 'border-accent/30' },
  neutral: { text: 'text-muted', tint: 'bg-muted/8', border: 'border-line' },
}
