import { UsageError } from '../../errors.js';
import type { Report } from '../../library/reporting/report.js';
import { measureSamples, rowSamples, type Sample } from '../../output/prometheus.js';
import { writeSections } from '../../output/sections.js';
import { type MeasureName, measureNamed } from '../../query/measures.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions, suppressionsOf } from '../options/filter-options.js';
import { writeMetrics } from '../printing/metrics.js';
import { overviewSections } from '../printing/overview.js';
import { PAGE_OPTIONS, wantsPage, writePages } from '../printing/pages.js';

const EXPORTED = ['requests', 'visitors', 'bytes', 'error_rate', 'last_seen', 'people', 'visits', 'pageviews'] as const;

function samplesOf({ totals, status_classes, triage, verdict }: Report, measures: readonly MeasureName[]): Sample[] {
  const suspicious = {
    name: 'logsieve_suspicious_requests',
    help: 'requests with a finding',
    labels: {},
    value: triage?.requests ?? 0,
  };
  return [
    ...rowSamples([totals], [], [...new Set([...EXPORTED, ...measures])]),
    ...status_classes.flatMap((row) =>
      measureSamples('requests', row.requests, { class: row['status-class'] }, 'logsieve_status_'),
    ),
    ...(triage ? [suspicious] : []),
    ...(verdict
      ? [{ name: 'logsieve_incidents', help: 'incidents that are not reviewed', labels: {}, value: verdict.incidents }]
      : []),
  ];
}

export const command: Command = {
  options: {
    limit: { type: 'count', about: 'rows in each list (default: 5, or 100 in a page)' },
    measure: { type: 'list', about: 'more measures of `top` for the totals', ownSection: true },
    ...PAGE_OPTIONS,
    ...readingOptions('html', 'prometheus'),
  },
  examples: [
    ['report --since yesterday --until today', 'The morning mail'],
    ['report --from access.log', 'One file, with no database; "logsieve access.log" is short for this'],
    ['report --format html --output report.html', 'One self-contained web page'],
    ['report --each host --public --output sites', 'A page for each site, fit for its customer'],
  ],
  async run(invocation) {
    const options = {
      limit: invocation.count('limit'),
      suppress: suppressionsOf(invocation),
      filters: filtersOf(invocation),
    };
    const measures = invocation.names('measure').map(measureNamed);
    if (wantsPage(invocation)) {
      if (invocation.isGiven('measure')) throw new UsageError('A web page has its own figures. Leave --measure out.');
      await writePages(invocation, options);
      return;
    }
    const report = await invocation.core.report({ ...options, measures });
    if (invocation.text('format') === 'prometheus')
      await writeMetrics(invocation, invocation.publicSink, samplesOf(report, measures));
    else if (report.totals.requests > 0 || invocation.format !== 'table')
      await writeSections(
        invocation.sink,
        invocation.format,
        overviewSections(invocation, report, options.limit, measures),
      );
  },
};
