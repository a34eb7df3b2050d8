import { causeOfQueryFault } from '@/lib/store/client'

/** For what a page can do without. The fleet itself is held in memory, and a banner says what is left out. */
export async function duringOutage<Result, Fallback>(
  read: Promise<Result>,
  fallback: Fallback,
): Promise<Result | Fallback> {
  try {
    return await read
  } catch (error) {
    if (causeOfQueryFault(error) === null) throw error
    return fallback
  }
}
