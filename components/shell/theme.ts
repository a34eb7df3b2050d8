/** A cookie, so that the server can send the page in the chosen theme and nothing flashes. */
export const THEME_COOKIE = 'tfleet-theme'

export type Theme = 'system' | 'light' | 'dark'

export function parseTheme(text: string | undefined): Theme {
  return text === 'light' || text === 'dark' ? text : 'system'
}
