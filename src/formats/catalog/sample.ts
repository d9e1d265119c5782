/*
 * Every format's sample is the same request: 192.0.2.7 asked for `/a?b=c` at 10:00 UTC on 1 March 2026, and got
 * status 200 with 612 bytes.
 */

export const WHEN = '[01/Mar/2026:11:00:00 +0100]';
export const ASKED = '"GET /a?b=c HTTP/1.1" 200 612';
export const HEADERS = '"https://example.org/" "Agent/1.0 (x)"';
export const ISO_SAMPLE = '2026-03-01T10:00:00';
