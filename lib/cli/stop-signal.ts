/** Aborts on Ctrl-C, on SIGTERM, and when the server that started this process is gone. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController()
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, () => controller.abort())
  if (process.connected === false) controller.abort()
  return controller.signal
}
