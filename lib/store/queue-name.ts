/** tfleet's one queue in pg-boss. It stands alone so that opening a database need not load pg-boss. */
export const QUEUE = 'scan-tasks'
