/** Part of every cache key. Raise it when a reader's output changes, so that the next scan reads everything again. */
export const READER_VERSION = 2
