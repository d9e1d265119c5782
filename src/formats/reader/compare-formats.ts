import { FORMATS } from '../catalog/built-in.js';
import { anomalyOf } from '../check/anomalies.js';
import { columnsOf, commonAnomaly, coverageScore, MIN_EVIDENCE_LINES, tryLine } from '../check/dry-run.js';
import type { ChosenFormat, StreamState } from '../format.js';
import { formatOf, type Inferred, looksLikeRequest, sampleLike } from '../infer/infer.js';
import { certainReason } from '../not-requests.js';
import type { Layer } from '../wrappers/layers.js';
import type { Choice } from './layout-learner.js';
import type { Lookahead } from './lookahead.js';

/* Compares a built-in format with an inferred layout, on the lines that come next. */

/** A format is checked on this many lines, and the result is reused for as many. */
export const CHECKED_LINES = 50;

/** Whether an inferred layout reads the next lines differently from a known format, and better. */
export function inferredReadsBetter(other: Inferred, known: Choice, lookahead: Lookahead, state: StreamState): boolean {
  const next = lookahead.next(CHECKED_LINES);
  const [mine, theirs] = [{ format: formatOf(other.layout.format), layer: other.layer }, known].map(
    ({ format, layer }) => {
      const sample = sampleLike(layer, next);
      const values = sample.map((each) => {
        const fields = tryLine(format, each, state);
        return fields && JSON.stringify(columnsOf(fields));
      });
      return {
        values: values.join(),
        score: coverageScore(format, sample, state),
        anomaly: commonAnomaly(format, sample, {}, false),
      };
    },
  );
  // If the known format reads every line as cut short, the lines are really in a shorter format.
  const theirLines = sampleLike(known.layer, next);
  const isAllCut =
    theirLines.length >= MIN_EVIDENCE_LINES && theirLines.every((line) => tryLine(known.format, line, state)?.cut);
  if (isAllCut && !mine.anomaly && mine.score >= theirs.score) return true;
  // With equal values, inference is still better for JSON if it has notes on keys that it could not place.
  if (mine.values === theirs.values) return known.format.name === 'json' && other.layout.notes.length > 0;
  if (mine.anomaly && mine.anomaly.field === theirs.anomaly?.field) return false;
  // The generic JSON format trusts names alone. Inference checks the values too, so it wins even if it fills fewer
  // columns.
  return known.format.name === 'json' || theirs.anomaly !== undefined || mine.score > theirs.score;
}

/** For each of the next few lines that look like requests: whether a built-in format reads it without an anomaly. */
function readByBuiltIn(layer: Layer, lookahead: Lookahead, state: StreamState): boolean[] {
  const [, ...next] = sampleLike(layer, lookahead.next(MIN_EVIDENCE_LINES));
  const reads = (format: ChosenFormat, line: Layer): boolean => {
    const fields = tryLine(format, line, state);
    return fields?.cut === false && !anomalyOf(fields);
  };
  return next
    .filter(({ text }) => looksLikeRequest(text) && !certainReason(text))
    .map((line) => FORMATS.some((format) => reads(format, line)));
}

/** Whether a log's first line fits a built-in format while some of the next lines fit none. */
export function standsAlone(layer: Layer, lookahead: Lookahead, state: StreamState): boolean {
  return layer.text[0] !== '{' && state.format === undefined && readByBuiltIn(layer, lookahead, state).includes(false);
}

/**
 * Whether the lines around this one are in a built-in format. This line is then damaged, and has no layout of its own.
 */
export function isAmongBuiltIn(layer: Layer, lookahead: Lookahead, state: StreamState): boolean {
  if (state.format || layer.text[0] === '{') return state.format !== undefined && state.format !== 'json';
  const known = readByBuiltIn(layer, lookahead, state);
  return known.length > 0 && !known.includes(false);
}
