/** A route needs this many requests to be ranked by its p95, unless the log is so small that few have. */
export const ENOUGH_REQUESTS = 20;
