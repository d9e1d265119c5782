import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clockMs, dateMs, HOUR, MINUTE, offsetMs } from '../../src/time/calendar.js';
import { parseDuration } from '../../src/time/duration.js';
import { Zone } from '../../src/time/zone.js';

const utc = (time) => Date.parse(`${time}Z`);

// The changes are those of the tz database.
test.each([
  ['an ordinary time', 'Europe/Berlin', '2024-07-01T12:00', ['2024-07-01T10:00']],
  ['a skipped time', 'Europe/Berlin', '2024-03-31T02:30', ['2024-03-31T01:30']],
  ['a repeated time', 'Europe/Berlin', '2024-10-27T02:30', ['2024-10-27T00:30', '2024-10-27T01:30']],
  ['the end of the repeated hour', 'Europe/Berlin', '2024-10-27T03:00', ['2024-10-27T02:00']],
  ['a repeated time', 'America/New_York', '2024-11-03T01:00', ['2024-11-03T05:00', '2024-11-03T06:00']],
  ['a repeated half hour', 'Australia/Lord_Howe', '2024-04-07T01:45', ['2024-04-06T14:45', '2024-04-06T15:15']],
  ['a skipped midnight', 'America/Sao_Paulo', '2018-11-04T00:00', ['2018-11-04T03:00']],
  ['a skipped day', 'Pacific/Apia', '2011-12-30T12:00', ['2011-12-30T22:00']],
  ['an offset of 5:45', 'Asia/Kathmandu', '2024-01-01T00:00', ['2023-12-31T18:15']],
  ['a fixed offset', '-03:30', '2024-01-01T00:00', ['2024-01-01T03:30']],
])('%s in %s', (_, name, wall, instants) => {
  expect(new Zone(name).instantsOf(utc(wall))).toEqual(instants.map(utc));
});

test('the changes of a year are found to the second', () => {
  expect(new Zone('Europe/Berlin').stretches(utc('2024-01-01T00:00'), utc('2024-12-31T00:00'))).toEqual([
    { start: utc('2024-01-01T00:00'), offset: HOUR },
    { start: utc('2024-03-31T01:00'), offset: 2 * HOUR },
    { start: utc('2024-10-27T01:00'), offset: HOUR },
  ]);
});

test.each(['Europe/London', 'America/St_Johns', 'Africa/Casablanca', 'Pacific/Chatham'])(
  'any time in %s is what Intl shows, and reads back',
  (name) => {
    const zone = new Zone(name);
    const clock = new Intl.DateTimeFormat('sv-SE', { timeZone: name, dateStyle: 'short', timeStyle: 'medium' });
    const times = fc
      .integer({ min: utc('2000-01-01T00:00') / 1000, max: utc('2030-01-01T00:00') / 1000 })
      .map((seconds) => seconds * 1000);
    const property = fc.property(times, (time) => {
      expect(zone.iso(time).slice(0, 19)).toBe(clock.format(time).replace(' ', 'T'));
      expect(Date.parse(zone.iso(time))).toBe(time);
      expect(zone.instantsOf(zone.wallAt(time))).toContain(time);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  },
);

test('an unknown zone is refused by name', () => {
  expect(() => new Zone('Europe/Nowhere')).toThrow('Unknown time zone "Europe/Nowhere"');
});

test('dates and times that do not exist are NaN, and a leap second is second 59', () => {
  expect([dateMs(2024, 2, 29), clockMs(23, 59, 60)]).toEqual([utc('2024-02-29T00:00'), 24 * HOUR - 1000]);
  for (const value of [dateMs(2100, 2, 29), dateMs(2024, 13, 1), clockMs(24, 0, 0), offsetMs('+2400')])
    expect(value).toBeNaN();
});

test.each([
  ['500ms', 500],
  ['1.5 s', 1500],
  ['2m', 2 * MINUTE],
  ['250', 250],
])('the duration %s is %i ms', (typed, ms) => {
  expect(parseDuration(typed)).toBe(ms);
});
