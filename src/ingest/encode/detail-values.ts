import type { Fields } from '../../formats/fields.js';
import { ExtraCompactor } from '../../parse/compact-extra.js';
import type { Privacy } from '../../parse/privacy.js';
import { type Details, detailsOf } from '../../parse/value-rows.js';
import type { FindingRow, NewValues } from '../../store/columns/batch.js';
import { asBytes } from '../../text/bytes.js';
import type { Charset } from '../../url/charset.js';
import type { Describer } from './describe.js';
import { ValueCache } from './value-cache.js';

/** Numbers the rarer fields of requests: the user, the forwarding list, and all that goes to `extra`. */
export class DetailValues {
  readonly #describer: Describer;
  readonly #extras: ExtraCompactor;
  readonly #cache = new ValueCache('detail');
  #findings: FindingRow[] = [];

  constructor(describer: Describer, privacy: Privacy) {
    this.#describer = describer;
    this.#extras = new ExtraCompactor(privacy);
  }

  /** 0 if there are none. `charset` is that of the request's site, if it has its own. */
  numberOf(fields: Fields, charset: Charset | undefined, line: number): number {
    const details = detailsOf(fields);
    if (!details) return 0;
    const number = this.#number(details, charset);
    // In a request with a target, a key named `request` is just one more logged field.
    if (!fields.target.present) this.#cache.addFindings(number, line, this.#findings);
    return number;
  }

  /** Hands over what is new since the last call. */
  take(): { values: NewValues; findings: FindingRow[] } {
    return { values: this.#cache.takeNew(), findings: this.#findings.splice(0) };
  }

  #number(details: Details, charset: Charset | undefined): number {
    const describer = charset ? this.#describer.inCharset(charset) : this.#describer;
    const site = charset?.name ?? '';
    const extra = details[2] === null ? this.#extras.compact(details[3]) : undefined;
    if (extra === undefined)
      return this.#cache.numberOf(asBytes(`${site}:${JSON.stringify(details)}`), () => describer.details(details));
    const { number, stored } = this.#extras.names;
    const others = details[0] === null && details[1] === null ? '' : JSON.stringify(details.slice(0, 2));
    return this.#cache.numberOf(asBytes(`${site}:${number}${others} ${extra}`), () =>
      describer.compactDetails(details, extra, stored),
    );
  }
}
