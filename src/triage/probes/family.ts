const PROBE_RULES = [
  'cms-probe',
  'app-probe',
  'device-probe',
  'config-probe',
  'web-shell',
  'user-enumeration',
] as const;

export function isProbeRule(id: string): boolean {
  return PROBE_RULES.some((rule) => rule === id);
}

/**
 * Paths that attackers try on every site, because some sites have them. A path is no finding by itself: the site's
 * history says whether it is a probe there.
 *
 * Lists are lower-case patterns with spaces between. A pattern that starts with `/` starts at the root, and any other
 * at any segment. It also matches everything below it, unless it ends in `$`. `*` stands for part of a segment,
 * `**` for several segments, `?` for one character and `#` for a number.
 */
export interface ProbeFamily {
  readonly rule: (typeof PROBE_RULES)[number];
  /** Completes "Looks for ...". */
  readonly sought: string;
  /** Paths that nobody asks for unless they know or hope that the software is there. */
  readonly paths?: string;
  /** Paths that a person might guess or an old link might hold, so they need more evidence. */
  readonly guesses?: string;
  /** Matches the query of a request for a front page. */
  readonly query?: RegExp;
  /**
   * Files that pages of this software load. If a family has `assets`, a site that serves one of its paths is taken to
   * run the whole software.
   */
  readonly assets?: string;
  /** No page links to these paths, so a request is a probe even if the site serves them. */
  readonly neverLinked?: true;
  /** Its `paths` are files that hold secrets, so serving one is a breach. */
  readonly isSecret?: true;
}
