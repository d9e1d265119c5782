import { maskAddress } from '../../net/address.js';
import { attribute, expression, firstOf } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import type { ClientReading } from '../../store/chunks/client-readings.js';
import type { Scope } from '../scope.js';
import { sumOf } from '../sums.js';
import { LABEL_AND_DAY, type ProxyChain, readingsOf } from './proxy-chain.js';

/** One real address in 256 ends in a zero, so no log has this share of them by chance. */
const MASKED_SHARE = 0.8;
/** Fewer clients than this may all end in zeros by chance. For them, the import's record of `--anonymize` decides. */
const LEAST_MASKED = 5;

const ENDS_IN_ZEROS = expression('matches', { source: '(?:[.]0|::)$' }, attribute('client'));

function isMostlyMasked(rows: readonly Row[], least: number): boolean {
  const masked = rows.filter((row) => Number(row.masked) === 1);
  return sumOf(masked, 'clients') >= Math.max(least, MASKED_SHARE * sumOf(rows, 'clients'));
}

/**
 * The senders that stand for a whole network, because logsieve or the server itself anonymized them. `scope` holds
 * every request.
 */
export async function maskedSenders(
  scope: Scope,
  chains: readonly ProxyChain[],
  readings: readonly ClientReading[],
): Promise<Set<string>> {
  const inZeros = chains.filter(({ sender }) => maskAddress(sender) === sender);
  if (inZeros.length === 0) return new Set();
  const question = { selection: scope.selection, measures: { clients: SUMS.visitors } };
  const masked = firstOf([[ENDS_IN_ZEROS, 1]], 0);
  const byLabel = await scope.engine.answer({ ...question, groups: { label: LABEL_AND_DAY.label, masked } });
  const byDay = await scope.engine.answer({ ...question, groups: { ...LABEL_AND_DAY, masked } });
  const wasMasked = (chain: ProxyChain): boolean => {
    const { label, day } = chain;
    const recorded = readingsOf(chain, readings).map(({ wasAnonymized }) => wasAnonymized);
    if (recorded.includes(true)) return true;
    const least = recorded.includes(false) ? LEAST_MASKED : 1;
    const hasLabel = (row: Row): boolean => (row.label ?? '') === label;
    const thatDay = byDay.filter((row) => Number(row.day) === day && hasLabel(row));
    return isMostlyMasked(byLabel.filter(hasLabel), least) || isMostlyMasked(thatDay, LEAST_MASKED);
  };
  return new Set(inZeros.filter(wasMasked).map(({ sender }) => sender));
}
