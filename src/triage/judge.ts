import { asBytes, type ByteString, NO_BYTES } from '../text/bytes.js';
import { originOf } from '../url/split.js';
import { bytesView, foldedViews, innermostBytes, plainView, rewrite, type Step, type View } from './fold.js';
import { isHarmless, isWordsOnlyPath } from './harmless.js';
import { perShape } from './path-shapes.js';
import type { RuleSet } from './rule-set.js';
import {
  FIELDS,
  type Field,
  type FieldRule,
  type LastResortRule,
  type Match,
  type RequestFacts,
  type Subject,
  severityRank,
} from './rules/rule.js';

/** What a rule found in one place of a request. */
export interface Verdict {
  readonly rule: string;
  /** 1 to 3, from `low` to `high`. */
  readonly severity: number;
  /** `path`, `param:NAME`, `query`, `user-agent`, `referer`, `host` or `request`. */
  readonly place: string;
  /** The matching part, as offsets into the raw field. */
  readonly start: number;
  readonly end: number;
  /** The matching part as the rule read it, and the disguises taken off to get there. */
  readonly matched: string;
  readonly steps: readonly Step[];
}

/** A field, or one parameter of a query, with its offset in the field. */
interface Piece {
  readonly field: Field;
  readonly raw: ByteString;
  readonly offset: number;
  readonly name: string;
}

const ESCAPES = { path: 'percent', query: 'form', referer: 'form', 'user-agent': 'none', host: 'none' } as const;
export const NO_VERDICTS: readonly Verdict[] = [];
/** If one rule matches more parameters than this, the rest become one finding with the place `query`. */
const MOST_PLACES = 8;

/** Reports alternating case, as in `<ScRiPt>`, as a disguise. */
function caseStep(spelling: ByteString, start: number, result: string): Step[] {
  const letters = spelling.replace(/%[\da-f]{2}/gi, ' ');
  return /[A-Z][a-z][A-Z][a-z]?[A-Z]|[a-z][A-Z][a-z][A-Z]/.test(letters)
    ? [{ label: 'mixed case', result, start, end: start + spelling.length }]
    : [];
}

function stepsIn(view: View, start: number, end: number): Step[] {
  return view.steps.filter((step) => step.start < view.origins[end] && step.end > view.origins[start]);
}

function verdictOf(rule: FieldRule, piece: Piece, view: View, match: Match): Verdict {
  const [start, end] = [view.origins[match.start], view.origins[match.end]];
  const matched = view.text.slice(match.start, match.end);
  const mixedCase = rule.kind === 'text' ? caseStep(piece.raw.slice(start, end), start, matched) : [];
  const steps = [...stepsIn(view, match.start, match.end), ...mixedCase];
  const severity = match.weak ? 1 : Math.min(3, severityRank(rule.severity) + (steps.length > 0 ? 1 : 0));
  const place = piece.field === 'query' && piece.name ? `param:${piece.name.slice(0, 64)}` : piece.field;
  return { rule: rule.id, severity, place, start: piece.offset + start, end: piece.offset + end, matched, steps };
}

function matchView(rule: FieldRule, piece: Piece, whole: View): Verdict | undefined {
  const { padding } = rule;
  const view = padding ? rewrite(whole, padding.pattern, () => padding.readAs) : whole;
  const subject: Subject = {
    field: piece.field,
    name: piece.name,
    text: view.text,
    spelling: (start, end) => piece.raw.slice(view.origins[start], view.origins[end]),
    wasDisguised: (start, end) => stepsIn(view, start, end).length > 0,
  };
  const match = rule.match(subject);
  return match && verdictOf(rule, piece, view, match);
}

/** Splits a query. A name that is more than a word may be the attack itself, so it is read with its value. */
function queryPieces(query: ByteString): Piece[] {
  let offset = 0;
  return query.split('&').map((pair) => {
    const name =
      pair.match(/^(?!.{0,64}(?:__proto__|class\.module|constructor))(?:[\w$.[\]-]|%5[bd]|%24){1,128}(?==)/i)?.[0] ??
      NO_BYTES;
    const skip = name ? name.length + 1 : 0;
    const piece: Piece = {
      field: 'query',
      raw: pair.slice(skip),
      offset: offset + skip,
      name: bytesView(name, 'form').text.toLowerCase(),
    };
    offset += pair.length + 1;
    return piece;
  });
}

export interface JudgeOptions {
  /** Every rule reads every value, with no shortcut. Tests compare the two ways. */
  readonly plain?: boolean;
  /** Selects the rules to run. The default is those that need no history of the site. */
  readonly applies?: (rule: Pick<FieldRule, 'id' | 'needsSite'>) => boolean;
}

/** Runs a rule set over the fields of requests. Findings depend on the bytes alone, never on the fallback charset. */
export class Judge {
  readonly #rules: RuleSet;
  readonly #rulesByField: Readonly<Record<Field, readonly FieldRule[]>>;
  readonly #custom: Readonly<Record<Field, readonly FieldRule[]>>;
  readonly #forWordsOnlyPaths: readonly FieldRule[];
  readonly #lastResorts: readonly LastResortRule[];
  readonly #skipsHarmless: boolean;
  readonly #hasHarmlessShape = perShape((shape) => this.#byAllRules('path', shape).length === 0);

  constructor(rules: RuleSet, { plain = false, applies = (rule) => !rule.needsSite }: JudgeOptions = {}) {
    this.#skipsHarmless = !plain;
    const fieldRules = rules.all.filter((rule): rule is FieldRule => 'reads' in rule && applies(rule));
    const byField = (among: readonly FieldRule[]): Record<Field, FieldRule[]> =>
      Object.fromEntries(FIELDS.map((field) => [field, among.filter(({ reads }) => reads.includes(field))])) as Record<
        Field,
        FieldRule[]
      >;
    this.#rules = rules;
    this.#rulesByField = byField(fieldRules);
    this.#lastResorts = rules.all.filter((rule) => rule.kind === 'last-resort').filter(applies);
    this.#custom = byField(rules.custom.filter(applies));
    this.#forWordsOnlyPaths = [...fieldRules.filter(({ namesFiles }) => namesFiles), ...this.#custom.path];
  }

  /** Judges one field. For `path`, give everything before the `?`. */
  field(field: Field, raw: ByteString): readonly Verdict[] {
    const mayUseShape = field === 'path' && this.#skipsHarmless && this.#custom.path.length === 0;
    return mayUseShape && this.#hasHarmlessShape(raw) ? NO_VERDICTS : this.#byAllRules(field, raw);
  }

  #byAllRules(field: Field, raw: ByteString): readonly Verdict[] {
    const verdicts = this.#byFieldRules(field, raw);
    for (const rule of this.#lastResorts) {
      const match = rule.match(field, raw);
      if (!match || verdicts.some((verdict) => this.#isBuiltInAttack(verdict))) continue;
      const { start, end } = match;
      const severity = severityRank(rule.severity);
      return [
        ...verdicts,
        { rule: rule.id, severity, place: field, start, end, matched: raw.slice(start, end), steps: [] },
      ];
    }
    return verdicts;
  }

  /** A finding that rests on the site's history does not count, as it may be withdrawn. */
  #isBuiltInAttack({ rule: id, severity }: Verdict): boolean {
    const rule = this.#rules.all.find((each) => each.id === id);
    const isOwn = this.#rules.custom.some((each) => each.id === id);
    return severity > severityRank('low') && !isOwn && !(rule && 'needsSite' in rule);
  }

  #byFieldRules(field: Field, raw: ByteString): readonly Verdict[] {
    if (this.#skipsHarmless && this.#custom[field].length === 0 && isHarmless(field, raw)) return NO_VERDICTS;
    if (field === 'query') return this.#query(raw);
    if (field === 'path' && this.#skipsHarmless && isWordsOnlyPath(raw)) return this.#wordsOnlyPath(raw);
    const offset = field === 'path' ? (originOf(raw)?.length ?? 0) : 0;
    return this.#piece({ field, raw: raw.slice(offset), offset, name: '' }, this.#rulesByField[field]);
  }

  request(facts: RequestFacts): readonly Verdict[] {
    return this.#rules.all.flatMap((rule) => {
      const strength = rule.kind === 'request' ? rule.match(facts) : undefined;
      const severity = strength === 'weak' ? 1 : severityRank(rule.severity);
      return strength ? [{ rule: rule.id, severity, place: 'request', start: 0, end: 0, matched: '', steps: [] }] : [];
    });
  }

  /**
   * A path of plain words needs no decoding, so the rules are tried on it directly. Views are built only if one
   * matches.
   */
  #wordsOnlyPath(raw: ByteString): readonly Verdict[] {
    const subject: Subject = {
      field: 'path',
      name: '',
      text: raw.toLowerCase(),
      spelling: (start, end) => raw.slice(start, end),
      wasDisguised: () => false,
    };
    const rules = this.#forWordsOnlyPaths;
    if (!rules.some((rule) => rule.match(subject))) return NO_VERDICTS;
    return this.#piece({ field: 'path', raw, offset: 0, name: '' }, rules);
  }

  #query(query: ByteString): readonly Verdict[] {
    const kept = new Map<string, Verdict>();
    const counts = new Map<string, number>();
    for (const piece of queryPieces(query)) {
      const harmless =
        this.#skipsHarmless && isHarmless('query', asBytes(`${piece.name.replace(/[^\w$]/g, '')}=${piece.raw}`));
      for (const verdict of this.#piece(piece, harmless ? this.#custom.query : this.#rulesByField.query)) {
        const count = (counts.get(verdict.rule) ?? 0) + 1;
        const place = count > MOST_PLACES ? 'query' : verdict.place;
        const key = `${verdict.rule} ${place}`;
        counts.set(verdict.rule, count);
        if (verdict.severity > (kept.get(key)?.severity ?? 0)) kept.set(key, { ...verdict, place });
      }
    }
    return [...kept.values()];
  }

  #piece(piece: Piece, rules: readonly FieldRule[]): readonly Verdict[] {
    if (rules.length === 0) return NO_VERDICTS;
    const bytes = bytesView(piece.raw, ESCAPES[piece.field]);
    const mayBeDisguised = /[%\\&\x80-\xff]/.test(bytes.text);
    const textViews = [plainView(bytes), ...(mayBeDisguised ? foldedViews(bytes) : [])];
    const byteViews = mayBeDisguised ? [...new Set([bytes, innermostBytes(bytes)])] : [];
    const verdicts: Verdict[] = [];
    for (const rule of rules) {
      const views = rule.kind === 'bytes' ? byteViews : textViews;
      let best: Verdict | undefined;
      for (let i = 0; i < views.length && (best?.severity ?? 0) <= 1; i++) {
        const verdict = matchView(rule, piece, views[i]);
        if (verdict && verdict.severity > (best?.severity ?? 0)) best = verdict;
      }
      if (best) verdicts.push(best);
    }
    return verdicts;
  }
}
