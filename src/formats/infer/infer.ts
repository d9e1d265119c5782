import { UsageError } from '../../errors.js';
import type { ByteString } from '../../text/bytes.js';
import { memoize } from '../../text/memoize.js';
import { chooseFormats } from '../catalog/choose-formats.js';
import { anomalyOf } from '../check/anomalies.js';
import { commonAnomaly, coverageScore, tryLine } from '../check/dry-run.js';
import { type ChosenFormat, FIRM_SAMPLE, type Layout, type StreamState } from '../format.js';
import { WRAPPER_TIME } from '../match/format-string.js';
import { RUN_TOGETHER } from '../match/template.js';
import { certainReason, ERROR_ENTRY, hasErrorLevel } from '../not-requests.js';
import { METHOD, type ValueType } from '../value-types.js';
import { cleanLine, type Layer, likeliestFirst, unwrap } from '../wrappers/layers.js';
import type { Draft, PriorKnowledge } from './assign.js';
import { UNORDERED } from './find-time.js';
import { jsonDrafts } from './json-drafts.js';
import { dayOrderIn, inherit } from './merge.js';
import { textDrafts } from './text-drafts.js';

/*
 * Infers the layout of a line from that line and the lines after it. Each way of cutting the lines gives a draft, which
 * is written as a format string and compiled like a user's own. The draft that fills the most columns wins. The string
 * that the summary prints is therefore exactly the one that reads the log.
 */

export interface Inferred {
  readonly layout: Layout;
  readonly layer: Layer;
  /** How many lines of the sample it reads. */
  readonly support: number;
}

/** Why a line that looks like a request is not read. */
export interface Refusal {
  readonly reason: string;
  readonly advice?: string;
}

const LONGEST_SAMPLE_LINE = 32 * 1024;
const REQUEST_LIKE = new RegExp(String.raw`\b${METHOD}\b|[^\w.:/-]\\?/|https?:\\?/`);

export function looksLikeRequest(text: string): boolean {
  return text.length <= LONGEST_SAMPLE_LINE && REQUEST_LIKE.test(text);
}

/** Inference compiles a few drafts for each layout, and a log keeps up to 16 layouts. */
const MOST_COMPILED = 200;

/** Compiles a layout's format string. */
export const formatOf: (format: string) => ChosenFormat = memoize(MOST_COMPILED, (format: string) => ({
  name: 'inferred',
  parse: chooseFormats(format)[0].parse,
}));

/** Returns `layer`, followed by the same layer of each line that has the same wrappers. */
export function sampleLike(layer: Layer, lines: readonly ByteString[]): Layer[] {
  return [
    layer,
    ...lines.flatMap((line) =>
      line.length > LONGEST_SAMPLE_LINE ? [] : (unwrap(cleanLine(line), layer.wrappers) ?? []),
    ),
  ];
}

/** Whether a draft has enough of a request's fields. A path and a number alone could be anything. */
function describesRequests({ roles }: Draft, needsStatus: boolean): boolean {
  const hasMethod = roles.of('method') !== undefined || roles.of('target')?.is('request') === true;
  const hasClient = roles.of('client') !== undefined || roles.of('forwarded') !== undefined;
  const status = roles.of('status');
  if (!roles.of('target')) return false;
  if (!status) return !needsStatus && hasMethod && hasClient;
  return hasMethod || hasClient || roles.of('agent') !== undefined || status.name !== undefined;
}

/** Returns the reason if lines that mention a request should not be stored as requests. */
function reasonToReject({ roles }: Draft, layer: Layer): string | undefined {
  const words = roles.nameless('other').filter((column) => column.share(/^[A-Za-z][a-z]+[:,.]?$/) > 0.5);
  if (hasErrorLevel(layer.text) && (!roles.of('status') || words.length > 2)) return ERROR_ENTRY;
  const hasTwo = (...valueTypes: ValueType[]): boolean =>
    roles.columns.filter((column) => column.is(...valueTypes)).length > 1;
  const isLone = roles.isOrdered && roles.columns[0].rows.length === 1;
  if (isLone && (hasTwo('method') || hasTwo('request')) && hasTwo('time', 'epoch')) return RUN_TOGETHER;
  return roles.of('time') || layer.time ? undefined : 'it looks like a request, but has no time with a full date';
}

interface ScoredDraft extends Inferred {
  /** The coverage score. On a tie, the draft with fewer fields wins, because it has cut fewer values apart. */
  readonly score: number;
}

function scoreDraft(
  draft: Draft,
  sample: readonly Layer[],
  state: StreamState,
  sampled: number,
): ScoredDraft | undefined {
  const { roles, open } = draft;
  const written = roles.of('time') || !roles.isOrdered ? draft.format : WRAPPER_TIME + draft.format;
  let format: ChosenFormat;
  try {
    format = formatOf(written.replace(UNORDERED, '_dmy'));
  } catch (error) {
    // The draft is not a valid format, for example because nothing separates two of its fields.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
  const read = sample.filter((line) => tryLine(format, line, state)?.cut === false);
  if (
    !tryLine(format, sample[0], state) ||
    read.length === 0 ||
    commonAnomaly(format, read, {}, false)?.weight === 'shifted'
  )
    return undefined;
  const layout = { format: written, open, notes: roles.notes, sampled };
  return {
    layout,
    layer: sample[0],
    support: read.length,
    score: coverageScore(format, read, state) - roles.columns.length / 1000,
  };
}

function ambiguousDateRefusal({ format }: Layout): Refusal {
  const [dayFirst, monthFirst] = ['_dmy', '_mdy'].map((order) => format.replace(UNORDERED, order));
  return {
    reason: 'the date could have the day or the month first',
    advice: `Give one of these as --log-format.\nDay first:   ${dayFirst}\nMonth first: ${monthFirst}`,
  };
}

/**
 * `layers` are the layers of the line to read, and `siblings` the layouts of other logs from the same place. Returns
 * undefined if the line does not look like a request at all.
 */
export function inferLayout(
  layers: readonly Layer[],
  following: readonly ByteString[],
  state: StreamState,
  siblings: readonly Layout[],
): Inferred | Refusal | undefined {
  const earlier = state.layouts ?? [];
  const prior: PriorKnowledge = {
    dayOrder: earlier.map(dayOrderIn).find(Boolean),
    titles: state.titles ?? state.fields,
  };
  let needsStatus = state.format !== undefined || earlier.some(({ format }) => /[$:,]\{?status\b/.test(format));
  let best: ScoredDraft | undefined;
  let fault: string | undefined;
  for (const layer of likeliestFirst(layers)) {
    const nextOff = layers[layers.indexOf(layer) + 1]?.wrappers.at(-1);
    // Text that a wrapper certainly added is tried as fields only if the line cannot be read without it.
    if (best && nextOff && !nextOff.isUncertain) break;
    const sample = sampleLike(layer, following).filter(
      ({ text }, i) => i === 0 || (looksLikeRequest(text) && !certainReason(text)),
    );
    const texts = sample.map(({ text }) => text);
    const drafts = /^\{ *"/.test(layer.text) ? jsonDrafts(texts, prior) : textDrafts(texts, prior);
    // If other lines have a status, a line without one is only a message about a request.
    needsStatus ||= drafts.some(({ roles }) => roles.of('status') && roles.of('target'));
    for (const draft of drafts) {
      if (!describesRequests(draft, needsStatus)) continue;
      const found = reasonToReject(draft, layer);
      fault ??= found;
      const result = found ? undefined : scoreDraft(draft, sample, state, Math.min(following.length + 1, FIRM_SAMPLE));
      if (result && result.score > (best?.score ?? 0)) best = result;
    }
  }
  if (!best) return fault ? { reason: fault } : undefined;
  const inherited = inherit(best.layout, siblings);
  const fields = inherited && tryLine(formatOf(inherited.format), best.layer, state);
  if (inherited && fields && !anomalyOf(fields)) return { ...best, layout: inherited };
  return best.layout.format.includes(UNORDERED) ? ambiguousDateRefusal(best.layout) : best;
}
