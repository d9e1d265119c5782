import type { FindingsView } from '../../library/triage/findings-view.js';
import { BLOCK_LIST_FORMATS } from '../../output/firewall.js';
import { TRIAGE_GROUPINGS } from '../../reports/triage/groups.js';
import { proxyNote } from '../../triage/proxy-signs.js';
import { SEVERITIES } from '../../triage/rules/rule.js';
import { type Command, EXIT } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf, readingOptions, suppressionsOf } from '../options/filter-options.js';
import { writeBlockList } from '../printing/block-list.js';
import { writeCampaigns, writeTriage } from '../printing/campaigns.js';
import { followTriage } from '../printing/followed-findings.js';
import { FOLLOW_OPTIONS, isFollowing } from '../printing/following.js';
import { writeIncidents } from '../printing/incidents.js';
import { writeDetails, writeGroups } from '../printing/triage-groups.js';
import { tell } from '../terminal/messages.js';

const BLOCK_LIST = `Block lists (--format ${BLOCK_LIST_FORMATS.join(', ')})`;
const GROUPINGS = ['incident', 'campaign', ...TRIAGE_GROUPINGS] as const;
const FAILURES = ['incident', ...SEVERITIES] as const;

async function writeFindings(invocation: Invocation, view: FindingsView): Promise<void> {
  // People get the verdict first. Scripts get a row for each client, with one address in it.
  const by = invocation.choice('by', GROUPINGS) ?? (invocation.format === 'table' ? undefined : 'client');
  if (invocation.switch('details')) return writeDetails(invocation, view);
  if (by === 'incident') return writeIncidents(invocation, view);
  if (by === undefined) await writeTriage(invocation, view);
  else await (by === 'campaign' ? writeCampaigns(invocation, view) : writeGroups(invocation, view, by));
  // Reading the logs of --from has told of a proxy already.
  const isUntold = invocation.list('from').length === 0 && (await view.totals()).requests > 0;
  const proxy = isUntold ? await view.proxy() : undefined;
  if (proxy) tell(proxyNote(proxy));
}

async function hasFailed(view: FindingsView, failOn: (typeof FAILURES)[number]): Promise<boolean> {
  return (failOn === 'incident' ? (await view.verdict()).incidents : (await view.totals(failOn)).requests) > 0;
}

async function run(invocation: Invocation): Promise<number> {
  const failOn = invocation.choice('fail-on', FAILURES);
  const listFormat = BLOCK_LIST_FORMATS.find((name) => name === invocation.text('format'));
  const options = {
    minSeverity: invocation.choice('min-severity', SEVERITIES) ?? (failOn === 'low' ? failOn : 'medium'),
    ruleIds: invocation.names('rule'),
    suppress: suppressionsOf(invocation),
    filters: filtersOf(invocation),
    new: invocation.switch('new'),
    reader: listFormat,
    onlyEvidence: invocation.choice('by', GROUPINGS) === 'incident',
    // Hosts of a fleet are upgraded one by one, so a mix of rules there is reported rather than refused.
    acceptStale: invocation.text('clickhouse') !== undefined,
  };
  if (isFollowing(invocation, 'by', 'new')) return followTriage(invocation, options, failOn);
  return invocation.core.readFindings(options, async (view) => {
    await (listFormat ? writeBlockList(invocation, view, listFormat) : writeFindings(invocation, view));
    // The findings count as shown once this returns, so the output must be in its place by then.
    invocation.end(true);
    return failOn && (await hasFailed(view, failOn)) ? EXIT.threshold : 0;
  });
}

export const command: Command = {
  options: {
    by: {
      type: 'text',
      about: 'group by; by default incidents and campaigns in a table, else client',
      choices: GROUPINGS,
    },
    details: { type: 'switch', about: 'single findings, with the matching part marked' },
    'min-severity': { type: 'text', about: 'least severity to show, by default medium', choices: SEVERITIES },
    'fail-on': {
      type: 'text',
      about: 'exit 3 on an incident that is not reviewed, or a finding this severe',
      choices: FAILURES,
    },
    new: { type: 'switch', about: 'only what arrived since the last such run; silent if nothing did' },
    limit: { type: 'count', about: 'rows to show; 0 for all (default: 10 in a table without --new, else all)' },
    ...FOLLOW_OPTIONS,
    allow: { type: 'list', about: 'never list this address or network', group: BLOCK_LIST },
    'cdn-range': { type: 'list', about: 'treat this network of your CDN as a --trusted-proxy', group: BLOCK_LIST },
    ...readingOptions(...BLOCK_LIST_FORMATS),
  },
  examples: [
    ['triage --since 24h', 'Whether anything worked, and who tried'],
    ['triage --client 203.0.113.7 --details', "One client's findings, raw beside decoded"],
    ['triage --follow', 'Findings as they happen, beside a running import --follow'],
    ['triage --by incident --new --fail-on incident', 'For cron: mails only when an attack has worked'],
    ['triage --since 7d --format nft', 'A block list, without visitors, crawlers and proxies'],
  ],
  run,
};
