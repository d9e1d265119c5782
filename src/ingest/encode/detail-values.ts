import type { Fields } from '../../formats/fields.js';
import { ExtraCompactor } from '../../parse/compact-extra.js';
import type { Privacy } from '../../parse/privacy.js';
import { type Details, detailsOf } from '../../parse/value-rows.js';
import type { FindingRow, NewValues } from '../../store/columns/batch.js';
import { asBytes } from '../../text/bytes.js';
import type { Charset } from '../../url/charset.js';
import type { ValueAnalyzer } from './value-analyzer.js';
import { ValueCache } from './value-cache.js';

/** Numbers the rarer fields of requests: the user, the forwarding list, and all that goes to `extra`. */
export class DetailValues {
  readonly #analyzer: ValueAnalyzer;
  readonly #extras: ExtraCompactor;
  readonly #cache = new ValueCache('detail');
  #findings: FindingRow[] = [];

  constructor(analyzer: ValueAnalyzer, privacy: Privacy) {
    this.#analyzer = analyzer;
    this.#extras = new ExtraCompactor(privacy);
  }

  /** The number of a request's details, or 0 if it has none. `charset` is given if the request's site has its own. */
  numberOf(fields: Fields, charset: Charset | undefined, line: number): number {
    const details = detailsOf(fields);
    if (!details) return 0;
    const number = this.#number(details, charset);
    // Only an unreadable request field gives findings here. With a target, a key named `request` is ordinary.
    if (!fields.target.present) this.#cache.addFindings(number, line, this.#findings);
    return number;
  }

  /** Returns the values and findings that are new since the last call. */
  take(): { values: NewValues; findings: FindingRow[] } {
    return { values: this.#cache.takeNew(), findings: this.#findings.splice(0) };
  }

  #number(details: Details, charset: Charset | undefined): number {
    const analyzer = charset ? this.#analyzer.inCharset(charset) : this.#analyzer;
    const site = charset?.name ?? '';
    const extra = details[2] === null ? this.#extras.compact(details[3]) : undefined;
    if (extra === undefined)
      return this.#cache.numberOf(asBytes(`${site}:${JSON.stringify(details)}`), () => analyzer.details(details));
    const { number, stored } = this.#extras.names;
    const others = details[0] === null && details[1] === null ? '' : JSON.stringify(details.slice(0, 2));
    return this.#cache.numberOf(asBytes(`${site}:${number}${others} ${extra}`), () =>
      analyzer.compactDetails(details, extra, stored),
    );
  }
}
