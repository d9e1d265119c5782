import { judgeExtra, judgeKind } from '../../analysis/value-findings.js';
import { Fallbacks } from '../../parse/fallbacks.js';
import type { ParseOptions } from '../../parse/options.js';
import { Privacy } from '../../parse/privacy.js';
import { kindRow, type RequestKind } from '../../parse/request-kind.js';
import {
  agentRow,
  clientText,
  type Details,
  detailRow,
  pathPart,
  queryPart,
  refererRow,
  scrubDetails,
  type ValueRow,
} from '../../parse/value-rows.js';
import type { ByteString } from '../../text/bytes.js';
import { Judge, NO_VERDICTS, type Verdict } from '../../triage/judge.js';
import { type CustomRule, ruleSet } from '../../triage/rule-set.js';
import type { Charset } from '../../url/charset.js';
import type { FlagSet } from '../../url/flags.js';

/** Everything that is derived from one logged value. It is computed once, however often the value occurs. */
export interface AnalyzedValue {
  readonly row: ValueRow;
  /** The names that a compact `extra` leaves out. */
  readonly names?: string;
  readonly flags: FlagSet;
  readonly verdicts: readonly Verdict[];
}

/** Applies privacy to values before it decodes and judges them, so that nothing stored can reveal what was hidden. */
export class ValueAnalyzer {
  readonly #privacy: Privacy;
  readonly #fallback: Charset;
  readonly #judge: Judge;

  constructor(privacy: Privacy, fallback: Charset, judge: Judge) {
    this.#privacy = privacy;
    this.#fallback = fallback;
    this.#judge = judge;
  }

  inCharset(fallback: Charset): ValueAnalyzer {
    return new ValueAnalyzer(this.#privacy, fallback, this.#judge);
  }

  client(logged: ByteString): AnalyzedValue {
    return { row: clientText(logged, this.#privacy), flags: 0, verdicts: NO_VERDICTS };
  }

  path(logged: ByteString, serverDecoded: boolean): AnalyzedValue {
    const raw = this.#privacy.part('path', logged);
    const { row, flags } = pathPart(raw, serverDecoded, this.#fallback);
    return { row, flags, verdicts: this.#judge.field('path', raw) };
  }

  query(logged: ByteString): AnalyzedValue {
    const raw = this.#privacy.part('query', logged);
    const { row, flags } = queryPart(raw, this.#fallback);
    return { row, flags, verdicts: this.#judge.field('query', raw) };
  }

  referer(logged: ByteString): AnalyzedValue {
    const raw = this.#privacy.part('referer', logged);
    return { row: refererRow(raw, this.#fallback), flags: 0, verdicts: this.#judge.field('referer', raw) };
  }

  agent(logged: ByteString): AnalyzedValue {
    const raw = this.#privacy.part('user-agent', logged);
    return { row: agentRow(raw, this.#fallback), flags: 0, verdicts: this.#judge.field('user-agent', raw) };
  }

  details(logged: Details): AnalyzedValue {
    const row = detailRow(scrubDetails(logged, this.#privacy), this.#fallback);
    return { row, flags: 0, verdicts: judgeExtra(this.#judge, row[0]) };
  }

  /** Like `details`, when `extra` has already been put into its compact form. The other two values must be ASCII. */
  compactDetails(
    user: ByteString | null,
    forwardedFor: ByteString | null,
    extra: string,
    names: string,
  ): AnalyzedValue {
    if (user === null && forwardedFor === null) return { row: extra, names, flags: 0, verdicts: NO_VERDICTS };
    const row = detailRow(scrubDetails([user, forwardedFor, null, []], this.#privacy), this.#fallback);
    return { row: [extra, row[1], row[2], null], names, flags: 0, verdicts: NO_VERDICTS };
  }

  kind(kind: RequestKind, flags: FlagSet, hasTarget: boolean): AnalyzedValue {
    return { row: kindRow(kind, flags, hasTarget), flags: 0, verdicts: judgeKind(this.#judge, kind) };
  }
}

export function analyzerFor(setup: ParseOptions & { label?: string; rules?: readonly CustomRule[] }): ValueAnalyzer {
  return new ValueAnalyzer(
    new Privacy(setup),
    new Fallbacks(setup, setup.label).usual,
    new Judge(ruleSet(setup.rules)),
  );
}
