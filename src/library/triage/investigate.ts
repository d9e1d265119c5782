import { checked, count, type Shape, text } from '../../options.js';
import { type InvestigateOptions, type Investigation, investigate } from '../../reports/triage/investigation.js';
import { currentRules, renewIfDue } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { reading } from '../source/snapshot.js';
import { FINDINGS, type FindingsOptions } from './findings.js';

const INVESTIGATE: Shape<FindingsOptions & InvestigateOptions> = { ...FINDINGS, limit: count };

export async function investigateClient(
  settings: LogsieveOptions,
  address: string,
  given?: FindingsOptions & InvestigateOptions,
): Promise<Investigation> {
  const { filters, acceptStale, ...options } = checked(INVESTIGATE, given);
  const client = String(text(address, 'address'));
  await renewIfDue(settings, filters);
  return reading(settings, filters, async (snapshot) =>
    investigate(snapshot, await currentRules(snapshot, settings, acceptStale), client, options),
  );
}
