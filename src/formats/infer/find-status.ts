import { isStatus } from '../value-types.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

/** The last resort: a proxy may log only its upstream's status, or put its own name in front of `status`. */
function anyNamedStatus({ columns }: Roles): Column | undefined {
  const all = columns.filter((column) => /status|code/i.test(column.name ?? '') && column.share(isStatus) >= 0.9);
  return all.find((column) => column.isNeverAbsent && !/upstream|backend|origin/i.test(column.name ?? '')) ?? all[0];
}

export function findStatus(roles: Roles): void {
  const named = roles
    .named('status', 'whole number', 'decimal')
    .find((column) => column.share(/^(?:[1-5]\d\d(?:\.0)?|0+|-1)$/) > 0.8);
  const candidates = roles
    .withType('whole number')
    .filter((column) => !/byte|size|len|time|port|count|id$|ms$/i.test(column.name ?? ''))
    .filter((column) => column.share(isStatus) > 0.85 && column.share(/^[1-5]/) > 0.5);
  // An upstream's status is absent when the server answered by itself.
  const whole = candidates.filter((column) => column.isNeverAbsent && column.share(/,/) === 0);
  const likely = whole.length > 0 ? whole : candidates;
  const usual = likely.filter((column) => column.share(/^(?:20[0146]|30[12478]|40[0134]|499|50[0234])$/) >= 0.5);
  const afterRequest = [roles.of('protocol'), roles.of('query'), roles.of('target')].map((part) =>
    roles.beside(part, 1),
  );
  const byPlace = likely.find((column) => afterRequest.includes(column));
  // A field that is called the status and is sometimes absent is the upstream's.
  const byName = named?.isNeverAbsent || !byPlace?.isNeverAbsent ? named : undefined;
  const status = byName ?? byPlace ?? usual[0] ?? likely[0] ?? anyNamedStatus(roles);
  roles.assign(status, 'status', 'status');
  const alternatives = usual.filter((column) => status && !column.equals(status) && (!byName || column === byPlace));
  roles.noteAlternatives('status', alternatives, 'status');
}
