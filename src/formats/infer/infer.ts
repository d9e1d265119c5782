import { UsageError } from '../../errors.js';
import type { ByteString } from '../../text/bytes.js';
import { memoize } from '../../text/memoize.js';
import { type ChosenFormat, chooseFormats } from '../custom.js';
import { doubtOf } from '../doubts.js';
import { FIRM_SAMPLE, type Layout, type StreamState } from '../format.js';
import { type Look, METHOD } from '../looks.js';
import { WRAPPER_TIME } from '../match/format-string.js';
import { RUN_TOGETHER } from '../match/template.js';
import { certainReason, ERROR_ENTRY, hasErrorLevel } from '../not-requests.js';
import { explained, sharedDoubt, tryLine } from '../trial.js';
import { type Layer, likeliestFirst, plain, unwrap } from '../wrappers/layers.js';
import type { Context, Draft } from './assign.js';
import { UNORDERED } from './find-time.js';
import { jsonDrafts } from './json-drafts.js';
import { dayOrderIn, inherit } from './merge.js';
import { textDrafts } from './text-drafts.js';

/*
 * Works out the layout of a line from it and the lines after it. Each way of cutting them gives a draft, which is
 * written as a format string and compiled like a user's own. The one that explains the most of the sample wins.
 * So the string that is printed is the very one that reads the log.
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

/** A layer, and those of the lines that are wrapped in the same way. */
export function sampleLike(layer: Layer, lines: readonly ByteString[]): Layer[] {
  return [
    layer,
    ...lines.flatMap((line) => (line.length > LONGEST_SAMPLE_LINE ? [] : (unwrap(plain(line), layer.wrappers) ?? []))),
  ];
}

/** Whether a draft has enough of a request's fields. A path and a number alone could be anything. */
function isOfRequests({ roles }: Draft, needsStatus: boolean): boolean {
  const hasMethod = roles.of('method') !== undefined || roles.of('target')?.is('request') === true;
  const hasClient = roles.of('client') !== undefined || roles.of('forwarded') !== undefined;
  const status = roles.of('status');
  if (!roles.of('target')) return false;
  if (!status) return !needsStatus && hasMethod && hasClient;
  return hasMethod || hasClient || roles.of('agent') !== undefined || status.name !== undefined;
}

/** Why lines that speak of a request are not to be stored as one. */
function objection({ roles }: Draft, layer: Layer): string | undefined {
  const words = roles.nameless('other').filter((column) => column.share(/^[A-Za-z][a-z]+[:,.]?$/) > 0.5);
  if (hasErrorLevel(layer.text) && (!roles.of('status') || words.length > 2)) return ERROR_ENTRY;
  const hasTwo = (...looks: Look[]): boolean => roles.columns.filter((column) => column.is(...looks)).length > 1;
  const isLone = roles.isOrdered && roles.columns[0].rows.length === 1;
  if (isLone && (hasTwo('method') || hasTwo('request')) && hasTwo('time', 'epoch')) return RUN_TOGETHER;
  return roles.of('time') || layer.time ? undefined : 'it looks like a request, but has no time with a full date';
}

interface Tried extends Inferred {
  /** Of two drafts that explain as much, the one with fewer fields has cut fewer values apart. */
  readonly score: number;
}

function tried(draft: Draft, sample: readonly Layer[], state: StreamState, sampled: number): Tried | undefined {
  const { roles, open } = draft;
  const written = roles.of('time') || !roles.isOrdered ? draft.format : WRAPPER_TIME + draft.format;
  let format: ChosenFormat;
  try {
    format = formatOf(written.replace(UNORDERED, '_dmy'));
  } catch (error) {
    // Such as two fields with nothing between them.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
  const read = sample.filter((line) => tryLine(format, line, state)?.cut === false);
  if (
    !tryLine(format, sample[0], state) ||
    read.length === 0 ||
    sharedDoubt(format, read, {}, false)?.weight === 'shifted'
  )
    return undefined;
  const layout = { format: written, open, notes: roles.notes, sampled };
  return {
    layout,
    layer: sample[0],
    support: read.length,
    score: explained(format, read, state) - roles.columns.length / 1000,
  };
}

function refusalOfOrder({ format }: Layout): Refusal {
  const [dayFirst, monthFirst] = ['_dmy', '_mdy'].map((order) => format.replace(UNORDERED, order));
  return {
    reason: 'the date could have the day or the month first',
    advice: `Give one of these as --log-format.\nDay first:   ${dayFirst}\nMonth first: ${monthFirst}`,
  };
}

/**
 * `layers` are those of the line that must be read, and `siblings` the layouts of other logs from the same place.
 * Undefined if the line does not look like a request at all.
 */
export function inferLayout(
  layers: readonly Layer[],
  following: readonly ByteString[],
  state: StreamState,
  siblings: readonly Layout[],
): Inferred | Refusal | undefined {
  const earlier = state.layouts ?? [];
  const context: Context = {
    dayOrder: earlier.map(dayOrderIn).find(Boolean),
    titles: state.titles ?? state.fields,
  };
  let needsStatus = state.format !== undefined || earlier.some(({ format }) => /[$:,]\{?status\b/.test(format));
  let best: Tried | undefined;
  let fault: string | undefined;
  for (const layer of likeliestFirst(layers)) {
    const nextOff = layers[layers.indexOf(layer) + 1]?.wrappers.at(-1);
    // What a wrapper certainly added is looked at only if the line cannot be read without it.
    if (best && nextOff && !nextOff.isUncertain) break;
    const sample = sampleLike(layer, following).filter(
      ({ text }, i) => i === 0 || (looksLikeRequest(text) && !certainReason(text)),
    );
    const texts = sample.map(({ text }) => text);
    const drafts = /^\{ *"/.test(layer.text) ? jsonDrafts(texts, context) : textDrafts(texts, context);
    // Beside lines that have a status, one without is a message about a request.
    needsStatus ||= drafts.some(({ roles }) => roles.of('status') && roles.of('target'));
    for (const draft of drafts) {
      if (!isOfRequests(draft, needsStatus)) continue;
      const found = objection(draft, layer);
      fault ??= found;
      const result = found ? undefined : tried(draft, sample, state, Math.min(following.length + 1, FIRM_SAMPLE));
      if (result && result.score > (best?.score ?? 0)) best = result;
    }
  }
  if (!best) return fault ? { reason: fault } : undefined;
  const inherited = inherit(best.layout, siblings);
  const fields = inherited && tryLine(formatOf(inherited.format), best.layer, state);
  if (inherited && fields && !doubtOf(fields)) return { ...best, layout: inherited };
  return best.layout.format.includes(UNORDERED) ? refusalOfOrder(best.layout) : best;
}
