/*
 * ClickHouse 18.16 has no query parameters, so text goes into SQL in forms that cannot be read as anything but a value.
 */

export function textLiteral(value: string): string {
  return `unhex('${Buffer.from(value).toString('hex')}')`;
}

/** Writes each byte as `\xHH`. A text stands for its UTF-8. */
export function hexEscapes(value: string | Uint8Array): string {
  return Buffer.from(value).toString('hex').replace(/../g, '\\x$&');
}

/** The list after IN takes no function calls, so unusual characters are written as `\xHH` escapes. */
export function listLiteral(value: string | number): string {
  if (typeof value === 'number') return String(value);
  return `'${value.replace(/[^\w .:/-]+/g, hexEscapes)}'`;
}
