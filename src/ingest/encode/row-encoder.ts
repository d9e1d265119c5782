import { detailsWithoutTarget } from '../../analysis/value-findings.js';
import type { Fields, Span } from '../../formats/fields.js';
import type { Kernel } from '../../kernel/kernel.js';
import { Column } from '../../kernel/protocol.js';
import type { Fallbacks } from '../../parse/fallbacks.js';
import { addNotesOfPath } from '../../parse/path-notes.js';
import type { Privacy } from '../../parse/privacy.js';
import type { FindingRow, HitColumns, NewValues } from '../../store/columns/batch.js';
import { DICTIONARY_NAMES, type DictionaryName, perDictionary } from '../../store/columns/dictionaries.js';
import type { ByteString } from '../../text/bytes.js';
import type { Charset } from '../../url/charset.js';
import { cutQuery } from '../../url/split.js';
import { DetailKeys } from './detail-keys.js';
import { analysisOf, decodedPathKey, keyIn } from './logged-values.js';
import type { ChunkFacts, ParsedChunk } from './parsed-chunk.js';
import { RequestKinds } from './request-kinds.js';
import type { ValueAnalyzer } from './value-analyzer.js';
import { ValueCache } from './value-cache.js';

/**
 * Adds the rows of the plain parser to those that the kernel makes itself. When a chunk has been read, it decodes and judges
 * the new values of both.
 */
export class RowEncoder {
  readonly details: DetailKeys;
  /** Whether the last chunk ended with new numbers for some values. */
  wasRenumbered = false;
  readonly #kernel: Kernel;
  readonly #fallbacks: Fallbacks;
  readonly #kinds: RequestKinds;
  readonly #caches: Record<DictionaryName, ValueCache>;
  /** The fallback charset of the last row's site, unless it is the usual one. */
  #charset: Charset | undefined;

  constructor(kernel: Kernel, analyzer: ValueAnalyzer, privacy: Privacy, fallbacks: Fallbacks) {
    this.#kernel = kernel;
    this.#fallbacks = fallbacks;
    this.details = new DetailKeys(analyzer, privacy);
    this.#kinds = new RequestKinds(kernel, analyzer, privacy);
    this.#caches = perDictionary((name) => {
      if (name === 'kind') return this.#kinds.cache;
      return new ValueCache(
        kernel,
        name,
        name === 'detail' ? (key) => this.details.analyze(key) : analysisOf(name, analyzer),
      );
    });
  }

  /** Whether the site of the last row has a charset of its own. */
  get hadOwnCharset(): boolean {
    return this.#charset !== undefined;
  }

  /** `offset` is where the line starts in the chunk, or -1 if the line was unwrapped or unescaped. */
  add(line: number, fields: Fields, offset: number): void {
    const { calls } = this.#kernel;
    const kind = this.#kinds.partialKindOf(fields);
    const charset = this.#fallbacks.of(this.#kinds.hostOf(kind));
    this.#charset = charset.name === this.#fallbacks.usual.name ? undefined : charset;
    calls.addRow(line);
    calls.setCell(Column.Time, fields.time);
    calls.setCell(Column.Bytes, fields.bytes);
    calls.setCell(Column.Duration, fields.duration);
    calls.setCell(Column.Kind, kind);
    this.#setKey(Column.Detail, this.details.keyOf(fields, this.#charset));
    this.#setSpan(Column.Client, fields.client, offset, undefined);
    this.#setSpan(Column.Referer, fields.referer, offset, this.#charset);
    this.#setSpan(Column.Agent, fields.userAgent, offset, this.#charset);
    this.#setTarget(fields, offset);
  }

  /** Returns the chunk's rows, with the values that are new in them. */
  take(): Omit<ParsedChunk, keyof ChunkFacts> {
    const [kernel, caches] = [this.#kernel, this.#caches];
    const hits: HitColumns = {
      line: kernel.column(Column.Line),
      time: kernel.column(Column.Time),
      bytes: kernel.column(Column.Bytes),
      duration: kernel.column(Column.Duration),
      ...perDictionary((name) => kernel.column(caches[name].column)),
    };
    const pathNotes: number[] = [];
    // Kinds come last, because they hold the flags of paths and queries.
    const early: Partial<Record<DictionaryName, NewValues>> = {
      path: caches.path.takeNew((row) => addNotesOfPath(row, pathNotes)),
      query: caches.query.takeNew(),
    };
    const flagged = this.#kinds.complete(hits, caches.path, caches.query);
    const values = perDictionary((name) => early[name] ?? caches[name].takeNew());
    const findings: FindingRow[] = [];
    for (const name of DICTIONARY_NAMES) {
      const numbers = (): Float64Array =>
        name === 'detail' ? detailsWithoutTarget(hits.detail, hits.path) : hits[name];
      caches[name].collectFindings(numbers, hits.line, findings);
    }
    this.#evict();
    return { hits, values, pathNotes: new Int32Array(pathNotes), findings, flagged };
  }

  #evict(): void {
    const { client, referer, agent, detail, path, query } = this.#caches;
    path.evict();
    query.evict();
    // The kernel's examples hold the numbers of these, and never of a path or a query.
    const evictions = [this.#kinds, this.details, client, referer, agent, detail].map((each) => each.evict());
    this.wasRenumbered = evictions.includes(true);
  }

  #setKey(column: Column, key: ByteString | undefined): void {
    this.#kernel.calls.setCell(column, key === undefined ? 0 : this.#kernel.intern(column, key));
  }

  #setRange(column: Column, start: number, end: number): void {
    const { calls } = this.#kernel;
    calls.setCell(column, calls.internRange(column, start, end));
  }

  #setSpan(column: Column, span: Span, offset: number, charset: Charset | undefined): void {
    if (span.present && span.inLine && offset >= 0 && !charset)
      this.#setRange(column, offset + span.start, offset + span.end);
    else this.#setKey(column, span.value && keyIn(charset, span.value));
  }

  #setTarget({ target, pathDecoded }: Fields, offset: number): void {
    const [path, query] = target.value === undefined ? [] : cutQuery(target.value);
    if (path !== undefined && target.inLine && offset >= 0 && !pathDecoded && !this.#charset)
      this.#setRange(Column.Path, offset + target.start, offset + target.start + path.length);
    else this.#setKey(Column.Path, path && keyIn(this.#charset, pathDecoded ? decodedPathKey(path) : path));
    this.#setKey(Column.Query, query && keyIn(this.#charset, query));
  }
}
