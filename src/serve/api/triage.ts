import type { FindingsOptions } from '../../library/triage/read-findings.js';
import { CAMPAIGN_COLUMNS, DETAIL_COLUMNS, detailRecord, STEP_COLUMNS } from '../../output/finding-rows.js';
import { BLOCK_LIST_FORMATS, blockListText, enforcementNotes } from '../../output/firewall.js';
import { investigationMarkdown } from '../../output/investigation-markdown.js';
import { inBatches } from '../../output/rows.js';
import { type BlockList, sparedNotes } from '../../reports/blocking/block-list.js';
import type { FindingDetail } from '../../reports/triage/finding-details.js';
import { leftOutNotes } from '../../reports/triage/totals.js';
import { proxyNote } from '../../triage/proxy-signs.js';
import { SEVERITIES } from '../../triage/rules/rule.js';
import type { Parameters } from './parameters.js';
import { type Asked, MOST_ROWS, Refusal, route } from './route.js';

const CHOOSING = ['min-severity'];
const USUAL_ROWS = 50;
/** As many as `investigate --format markdown` gives. */
const STEPS_OF_REPORT = 200;

function chosen({ parameters, source }: Asked): FindingsOptions {
  return {
    minSeverity: parameters.choice('min-severity', SEVERITIES),
    suppress: source.suppress,
    filters: parameters.filters(),
    keys: true,
    // As on the command line: the hosts of a fleet are upgraded one by one.
    acceptStale: source.settings.clickhouse !== undefined,
  };
}

function limitOf(parameters: Parameters): number {
  return parameters.count('limit', 1, MOST_ROWS) ?? USUAL_ROWS;
}

export const suspicious = route({
  parameters: CHOOSING,
  isFiltered: true,
  answer: (asked) =>
    asked.core.readFindings(chosen(asked), async (view) => ({
      ...(await view.totals()),
      verdict: await view.verdict(),
    })),
});

export const triage = route({
  parameters: [...CHOOSING, 'limit'],
  isFiltered: true,
  answer: (asked) =>
    asked.core.readFindings(chosen(asked), async (view) => {
      const found = await view.campaigns({ limit: limitOf(asked.parameters) });
      const proxy = found.requests > 0 ? await view.proxy() : undefined;
      return {
        ...found,
        verdict: await view.verdict(),
        incidents: await view.incidents(),
        breaches: await view.breaches(),
        proxy: proxy ? proxyNote(proxy) : null,
        left_out: leftOutNotes(found),
      };
    }),
  command: (parameters) => ['triage', '--by', 'campaign', ...parameters.options(...CHOOSING, 'limit')],
  async table(asked) {
    const { campaigns } = await asked.core.readFindings(chosen(asked), (view) => view.campaigns());
    return { columns: CAMPAIGN_COLUMNS, batches: [campaigns.map((campaign) => ({ ...campaign }))] };
  },
});

export const findings = route({
  parameters: [...CHOOSING, 'limit'],
  isFiltered: true,
  async answer(asked) {
    const limit = limitOf(asked.parameters);
    const found: FindingDetail[] = [];
    for await (const finding of asked.core.findings({ ...chosen(asked), limit: limit + 1 })) found.push(finding);
    return { findings: found.slice(0, limit), has_more: found.length > limit };
  },
  command: (parameters) => ['triage', '--details', ...parameters.options(...CHOOSING, 'limit')],
  async table(asked) {
    async function* batches(): AsyncGenerator<ReturnType<typeof detailRecord>[]> {
      for await (const batch of inBatches(asked.core.findings(chosen(asked)))) yield batch.map(detailRecord);
    }
    return { columns: DETAIL_COLUMNS, batches: batches() };
  },
});

async function findingsOfCampaign(asked: Asked, limit?: number): Promise<FindingDetail[]> {
  const { parameters, core } = asked;
  const only = parameters.text('only');
  const part = only === 'unusual' ? { onlyUnusual: true } : only === 'worked' ? { onlyWorked: true } : { rule: only };
  const found = await core.readFindings(chosen(asked), (view) =>
    view.campaignFindings(parameters.required('key'), { ...part, limit }),
  );
  if (!found) throw new Refusal(404, 'This campaign has no findings among the selected requests.');
  return found;
}

export const campaign = route({
  parameters: ['key', 'only', ...CHOOSING, 'limit'],
  isFiltered: true,
  async answer(asked) {
    const limit = limitOf(asked.parameters);
    const found = await findingsOfCampaign(asked, limit + 1);
    return { findings: found.slice(0, limit), has_more: found.length > limit };
  },
  table: async (asked) => ({ columns: DETAIL_COLUMNS, batches: [(await findingsOfCampaign(asked)).map(detailRecord)] }),
});

export const investigate = route({
  parameters: ['address', 'min-severity', 'limit'],
  isFiltered: true,
  answer: (asked) =>
    asked.core.investigate(asked.parameters.required('address'), {
      ...chosen(asked),
      limit: limitOf(asked.parameters),
    }),
  command: (parameters, { subjects }) => [
    'investigate',
    ...subjects.map(({ name }) => name),
    ...parameters.options('min-severity', 'limit'),
  ],
  async table(asked) {
    const { steps } = await asked.core.investigate(asked.parameters.required('address'), chosen(asked));
    return { columns: STEP_COLUMNS, batches: [steps.map((step) => ({ ...step }))] };
  },
  async markdown(asked) {
    const options = { ...chosen(asked), limit: STEPS_OF_REPORT };
    return investigationMarkdown(await asked.core.investigate(asked.parameters.required('address'), options));
  },
});

function safeToBlock(asked: Asked): Promise<BlockList> {
  return asked.core.readFindings(chosen(asked), (view) => view.blockList(asked.source.neverBlocked));
}

function syntaxOf(parameters: Parameters): (typeof BLOCK_LIST_FORMATS)[number] {
  return parameters.choice('syntax', BLOCK_LIST_FORMATS) ?? 'addresses';
}

export const blockList = route({
  parameters: [...CHOOSING, 'syntax'],
  isFiltered: true,
  async answer(asked) {
    const list = await safeToBlock(asked);
    const syntax = syntaxOf(asked.parameters);
    return {
      addresses: list.addresses,
      spared: list.spared,
      text: blockListText(syntax, list, false),
      left_out: sparedNotes(list),
      warnings: enforcementNotes(syntax, list),
    };
  },
  command: (parameters) => ['triage', '--format', syntaxOf(parameters), ...parameters.options(...CHOOSING)],
  async table(asked) {
    const { addresses } = await safeToBlock(asked);
    return { columns: ['address'], batches: [addresses.map((address) => ({ address }))] };
  },
});
