/* The numbers that the kernel and its callers agree on. Both TypeScript and AssemblyScript compile this file. */

/** The columns of a row. From `Kind` on, each holds a number from the table of values that has its name. */
export enum Column {
  Line,
  Time,
  Bytes,
  Duration,
  Kind,
  Client,
  Path,
  Query,
  Referer,
  Agent,
  Detail,
}

export const COLUMNS = 11;

/** How the end of a field is found. */
export enum Ending {
  /** There is no field, only the text that opens a line. */
  None,
  /** At the first character of the text after it. It is one word, without a comma or a quote. */
  Word,
  /** At the next quote. */
  Quote,
  /** At the text after it, or else at the end of the line. */
  Cell,
  /** After digits, which may have a fraction, or after a `-`. */
  Number,
  /** After a time in one of the usual spellings. */
  Time,
}

/** What the kernel does with a field. */
export enum Use {
  /** It is part of the line's frame, and only the plain parser knows what it means. */
  Frame,
  /** It is never stored, like a cookie. */
  None,
  Time,
  Bytes,
  Duration,
  Client,
  /** A forwarding list. Its first address fills a hole, and may be the client. The others are part of the frame. */
  Forwarded,
  /** A method, a target and a protocol. */
  Request,
  Target,
  /** A path that the server has percent-decoded. */
  DecodedPath,
  Query,
  Referer,
  Agent,
  /** A field of `extra`. A value that is like a number or a hexadecimal id fills a hole. Any other is part of the frame. */
  Extra,
}

/** Why the kernel has left a line to the plain parser. */
export enum Stop {
  /** The line, or one of its values, needs more care than the kernel takes. */
  Unusual,
  /** It fits none of the kernel's layouts. */
  NewLayout,
  /** It is the first line with its frame. */
  NewFrame,
}

/** Marks the place of a value in the pattern of a frame's details. No line that the kernel reads has this byte. */
export const HOLE = 1;

/** So many bytes stand between one value of a table and the next. */
export const ENTRY_HEADER = 8;
