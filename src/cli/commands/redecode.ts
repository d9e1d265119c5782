import { UsageError } from '../../errors.js';
import type { Filters } from '../../query/filters.js';
import { counted } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { filterOptions, filtersOf } from '../options/filter-options.js';
import { writePreview } from '../printing/charset-preview.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';
import { tell } from '../terminal/messages.js';

/** The filters of a config file are meant for reports, and must not leave some requests out here unnoticed. */
function givenFilters(invocation: Invocation): Filters {
  return Object.fromEntries(Object.entries(filtersOf(invocation)).filter(([name]) => invocation.isGiven(name)));
}

async function preview(invocation: Invocation): Promise<undefined> {
  const found = await invocation.core.previewCharsets({
    charsets: invocation.isGiven('fallback') ? invocation.names('fallback') : undefined,
    limit: invocation.count('limit'),
    filters: givenFilters(invocation),
  });
  await writePreview(invocation.sink, invocation.format, found);
  if (found.total === 0) tell('No URL among these requests depends on the fallback charset.');
  else if (found.total > found.urls.length)
    tell(`Showing ${found.urls.length} of ${counted(found.total, 'URL')}; --limit 0 shows all.`);
}

async function run(invocation: Invocation): Promise<undefined> {
  if (invocation.switch('preview')) return preview(invocation);
  if (invocation.isGiven('limit')) throw new UsageError('--limit goes with --preview. Use filters to choose requests.');
  const [charsets, filters] = [invocation.fallbacks, givenFilters(invocation)];
  const result = await invocation.core.redecode({ ...charsets, filters, ...waitingNotice(invocation) });
  const lead = `Decoded ${counted(result.redecoded, 'request')} again`;
  const isFiltered = Object.keys(filters).length > 0;
  const sentence = charsets.fallbacks
    ? `${lead}, each in the charset that the config file gives its site.`
    : isFiltered
      ? `${lead} as ${result.fallback}. For later imports, name the site under "fallbacks" in the config file.`
      : `${lead} as ${result.fallback}, which later imports now use too${invocation.config.fallbacks ? ', except for the sites under "fallbacks"' : ''}.`;
  return writeOutcome(invocation, sentence, result);
}

export const command: Command = {
  options: {
    fallback: { type: 'text', about: 'charset of URLs that are not UTF-8; with --preview, the charsets to compare' },
    preview: { type: 'switch', about: 'show the affected URLs in the likely charsets, and change nothing' },
    limit: { type: 'count', about: 'URLs to preview; 0 for all (default: 10)' },
    ...filterOptions(),
    ...writingOptions(),
  },
  notes:
    'Text, flags and findings are recomputed from the stored bytes. Without filters, later imports use this charset by default.\nWithout --fallback, each site gets the charset that "fallbacks" in the config file gives its host or label.',
  examples: [
    ['redecode --preview', 'Which charset do the legacy URLs make sense in?'],
    ['redecode --fallback windows-1251', 'They were Cyrillic after all'],
    ['redecode --fallback shift_jis --host jp.example.com', 'Only those of one site'],
  ],
  run,
};
