import { Logsieve } from '../../library/logsieve.js';
import type { NamedResult } from '../../library/reporting/check.js';
import { humanCell } from '../../output/humanise.js';
import { writeLines } from '../../output/lines.js';
import { measureSamples, prometheusText, type Sample } from '../../output/prometheus.js';
import { writeRecords } from '../../output/rows.js';
import { groupDigits } from '../../text/numbers.js';
import { humanSpan } from '../../time/span-text.js';
import { type Command, EXIT } from '../invocation/command.js';
import { readingOptions } from '../options/filter-options.js';
import { checksOf } from '../options/named-checks.js';
import { tell } from '../terminal/messages.js';

type LimitResult = NamedResult & { readonly measure: Exclude<NamedResult['measure'], 'silence'> };

function isAboutLimit(result: NamedResult): result is LimitResult {
  return result.measure !== 'silence';
}

function shown(measure: LimitResult['measure'], value: number): string {
  return measure === 'age' ? humanSpan(value) : humanCell(value, measure);
}

function crossedLines({ check, measure, bound, limit, value, contributors }: LimitResult): string[] {
  const subject = measure === 'age' ? 'the age of the newest request' : measure;
  // Rounding must not make a crossed limit look like the value.
  const amount =
    value === null ? '' : shown(measure, value) === shown(measure, limit) ? String(value) : shown(measure, value);
  const verdict =
    value === null
      ? 'unknown, as there are no requests; it has a'
      : `${amount}, ${bound === 'max' ? 'above' : 'below'} its`;
  const byDimension = [...new Set(contributors.map(({ dimension }) => dimension))].map((name) => {
    const own = contributors.filter(({ dimension }) => dimension === name);
    return `  ${name}: ${own.map((each) => `${humanCell(each.value, name).slice(0, 120)} ×${groupDigits(each.requests)}`).join(', ')}`;
  });
  return [
    `${check === null ? '' : `${check}: `}${subject} is ${verdict} ${bound === 'max' ? 'maximum' : 'minimum'} of ${shown(measure, limit)}.`,
    ...byDimension,
  ];
}

function samplesOf({ check, measure, bound, value, crossed }: NamedResult): Sample[] {
  const labels = { check: check ?? 'default' };
  const state = {
    name: 'logsieve_check_crossed',
    help: '1 if the limit is crossed',
    labels: { ...labels, measure, bound },
    value: Number(crossed),
  };
  if (measure === 'silence') return [state];
  if (measure !== 'age') return [state, ...measureSamples(measure, value, labels, 'logsieve_check_')];
  const age = {
    name: 'logsieve_check_age_seconds',
    help: 'age of the newest request',
    labels,
    value: Number(value) / 1000,
  };
  return value === null ? [state] : [state, age];
}

export const command: Command = {
  operands: '[CHECK...]',
  options: {
    max: { type: 'list', about: 'MEASURE=VALUE that must not be exceeded: error_rate=5%, p95=800ms' },
    min: { type: 'list', about: 'MEASURE=VALUE that must be reached: requests=100' },
    'max-age': { type: 'text', about: 'how old the newest request may be: 26h' },
    quiet: { type: 'switch', about: 'leave out notes and warnings about the logs', ownSection: true },
    ...readingOptions('prometheus'),
  },
  notes:
    'It is silent if every limit holds. Otherwise it says what was crossed, and exits 3.\nIf the limits hold only because the log has stopped or was not imported, it says so and exits 1.\nA CHECK is a name under "checks" in the config file. With no name and no limit, all of those run.',
  examples: [
    [
      "check --since 1h --path '/api/*' --max server_error_rate=1% --max p95=800",
      'For cron: mails only if the API is unwell',
    ],
    ['check --max-age 26h', 'Whether the nightly import still brings requests'],
    [
      'check --format prometheus --output /var/lib/node_exporter/logsieve.prom',
      "The config file's checks, for Prometheus",
    ],
  ],
  async run(invocation) {
    const onNote = invocation.switch('quiet') ? undefined : tell;
    const results = await new Logsieve({ ...invocation.settings, onNote }).check(
      checksOf(invocation, invocation.operands),
    );
    const crossed = results.filter(isAboutLimit).filter((result) => result.crossed);
    const silent = results.filter((result) => !isAboutLimit(result));
    for (const { check, reason } of silent) tell(`${check === null ? '' : `${check}: `}Cannot check. ${reason}`);
    const { format } = invocation;
    if (invocation.text('format') === 'prometheus') {
      // Two limits can give the same series, and only the first is kept. So crossed limits come first.
      await invocation.publicSink.write(prometheusText([...crossed, ...results].flatMap(samplesOf)));
    } else if (format === 'table') {
      await writeLines(invocation.sink, crossed.flatMap(crossedLines));
    } else {
      const columns = [
        'check',
        'measure',
        'bound',
        'limit',
        'value',
        'crossed',
        ...(format.startsWith('json') ? ['contributors'] : []),
      ];
      await writeRecords(invocation.sink, format, columns, [results]);
    }
    if (crossed.length > 0) return EXIT.threshold;
    return silent.length > 0 ? EXIT.failed : 0;
  },
};
