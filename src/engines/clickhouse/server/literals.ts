/*
 * ClickHouse 18.16 has no query parameters, so text goes into SQL in forms that cannot be read as anything but a value.
 */

export function textLiteral(value: string): string {
  return `unhex('${Buffer.from(value).toString('hex')}')`;
}

/** The list after IN takes no function calls, so unusual characters are written as `\xHH` escapes. */
export function listLiteral(value: string | number): string {
  if (typeof value === 'number') return String(value);
  return `'${value.replace(/[^\w .:/-]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '\\x$&'))}'`;
}
