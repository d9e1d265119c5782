import { microsecondsIn } from '../setters.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

/** Returns the variable for a column that is named as a duration, if its unit is known. */
function namedDuration(column: Column): string | undefined {
  const { hint, name = '' } = column;
  const hasNginxName = /(?:^|\.)(?:req(?:uest)?.?time|rt)$/i.test(name);
  // Some people wrongly write `ms` after nginx's seconds, because those have three decimals.
  if (hasNginxName && column.share(/^\d\.\d{3} ?ms/) === 1) return undefined;
  if (column.is('duration')) return 'duration_with_unit';
  if (hint?.unit) return `duration_${hint.unit}`;
  // The Elastic Common Schema counts nanoseconds, and nginx counts seconds.
  if (name === 'event.duration') return 'duration_ns';
  return hasNginxName && (column.is('decimal', 'absent') || column.largest === 0) ? 'request_time' : undefined;
}

/** The time of a whole request is never less than that of one of its phases. */
function isNeverShorter(whole: Column, part: Column): boolean {
  return (
    whole.rows.every((row, i) => !(microsecondsIn(row) < microsecondsIn(part.rows[i]))) &&
    whole.values.length >= part.values.length
  );
}

export function findDuration(roles: Roles): void {
  const named = [
    ...roles.named('duration', 'duration', 'decimal', 'whole number', 'absent'),
    ...roles.named('time', 'duration', 'decimal', 'whole number'),
  ];
  const namedLikeDuration = roles
    .withType('duration')
    .filter(({ name }) => /latency|duration|elapsed|took|^r.?time$/i.test(name ?? ''));
  const known = [...named, ...namedLikeDuration].filter(namedDuration);
  const withUnit = roles.nameless('duration');
  const total = withUnit.find((column) =>
    withUnit.every((other) => other === column || (!column.isConstant && isNeverShorter(column, other))),
  );
  // nginx writes seconds with three decimals. An upstream's time looks the same, but is absent now and then.
  const seconds = roles.nameless('decimal').filter((column) => column.share(/^\d+\.\d{3}$/) === 1);
  const isNginx =
    seconds.length === 1 &&
    seconds[0].isNeverAbsent &&
    seconds[0].share(/^\d\./) >= 0.5 &&
    !roles.beside(seconds[0], 1)?.is('absent') &&
    /^time_(?:local|iso8601)$/.test(roles.variables.get(roles.of('time') ?? seconds[0]) ?? '');
  const isOneOfMany = known.length > 1 && known[0].name === known[1].name;
  if (known.length > 0 && !isOneOfMany) {
    roles.assign(known[0], 'duration', namedDuration(known[0]) ?? '');
    // Apache's %T counts whole seconds and is nearly always 0, so the log may have the finer %D as well.
    if (known[0].share(/^\d+ ?s$/) === 1)
      roles.noteAlternatives('duration', roles.nameless('whole number'), 'duration_us');
  } else if (total) {
    roles.assign(total, 'duration', 'duration_with_unit');
  } else if (isNginx && named.length === 0) {
    roles.assign(seconds[0], 'duration', 'request_time');
    roles.notes.push(
      `The duration was read as seconds, as nginx writes them. If it is milliseconds, ${roles.advice('duration_ms')}.`,
    );
  } else {
    const open = [...named, ...withUnit, ...seconds].filter((column) => !column.is('absent'));
    if (open.length > 0) {
      roles.notes.push(
        `The duration may be ${roles.list(open)}, which stays in extra until its unit is given: ${roles.advice('duration_ms')}, or duration_s or duration_us.`,
      );
    }
  }
}
