import type { Column } from './column.js';
import { findClient } from './find-client.js';
import { findDuration } from './find-duration.js';
import { findHeaders, findHost, findRequest } from './find-request.js';
import { findSize } from './find-size.js';
import { findStatus } from './find-status.js';
import { findTime } from './find-time.js';
import { Roles } from './roles.js';

/** What is known about a log besides its sample. */
export interface PriorKnowledge {
  /** The order of day and month, `dmy` or `mdy`, if earlier lines showed it. */
  readonly dayOrder: string | undefined;
  /** The line of titles that the log starts with. */
  readonly titles: string | undefined;
}

/**
 * Decides what each column holds. The most recognisable fields go first, because the others are found relative to them.
 */
export function assignRoles(columns: readonly Column[], isOrdered: boolean, { dayOrder }: PriorKnowledge): Roles {
  const roles = new Roles(columns, isOrdered);
  findTime(roles, dayOrder);
  findRequest(roles);
  findStatus(roles);
  findHeaders(roles);
  findClient(roles);
  findHost(roles);
  findSize(roles);
  findDuration(roles);
  roles.assign([...roles.named('level', 'level'), ...roles.nameless('level')][0], 'level', 'log_level');
  return roles;
}

/** A candidate format string, before it has been tried on the lines. */
export interface Draft {
  readonly format: string;
  readonly roles: Roles;
  /** The fields that could not be recognised, because they have no value in the sample. */
  readonly open: readonly string[];
}
