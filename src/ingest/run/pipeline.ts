import { fallbackFor, rulesFor } from '../../analysis/freshness.js';
import { SMALL_FILE, type Source } from '../../input/sources.js';
import { checkedParseOptions } from '../../parse/options.js';
import { hasChunks } from '../../store/chunks/chunk-search.js';
import { recentLayoutStates } from '../../store/chunks/recent-layouts.js';
import { sealedPeople } from '../../store/removal/forgotten-people.js';
import { BatchWriter } from '../../store/requests/batch-writer.js';
import type { WriteSession } from '../../store/sessions/session.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { ParserSetup } from '../encode/parsed-chunk.js';
import { inlineParser, type Parser, WORKER_WORTHWHILE, workerParser } from '../encode/parser-thread.js';
import type { RunOptions } from '../import-options.js';

/** Small files do not count, because handing one to a worker takes longer than parsing it. */
function needsWorker(sources: readonly Source[]): boolean {
  const bytes = sources.reduce((sum, { size }) => sum + (size < SMALL_FILE ? 0 : size), 0);
  return bytes >= WORKER_WORTHWHILE || sources.some(({ name }) => name === '-');
}

/** Changes whenever another connection commits. */
function dataVersion({ db }: WriteSession): unknown {
  return db.pragma('data_version', { simple: true });
}

/** A parser, and the writer that maps its value numbers to row ids. A follower reuses both while it can. */
export class Pipeline {
  readonly rules: RuleSet;
  readonly parser: Parser;
  readonly writer: BatchWriter;
  readonly #session: WriteSession;
  readonly #dataVersion: unknown;
  readonly #hasWorker: boolean;

  constructor(session: WriteSession, options: RunOptions, sources: readonly Source[]) {
    const { db } = session;
    this.#session = session;
    this.#dataVersion = dataVersion(session);
    this.#hasWorker = needsWorker(sources);
    this.rules = rulesFor(db, options.rules);
    const setup: ParserSetup = {
      ...checkedParseOptions(options),
      fallback: fallbackFor(db, options.fallback),
      label: options.label,
      rules: this.rules.definitions,
      forgotten: sealedPeople(db),
      recentStates: recentLayoutStates(db, options.label ?? ''),
    };
    const isFirstImport = !hasChunks(db, options.label ?? '');
    this.parser = this.#hasWorker ? workerParser(setup, isFirstImport) : inlineParser(setup);
    this.writer = new BatchWriter(session);
  }

  /** False after another program has written, since that may have reused the ids of values or changed the options. */
  isValidFor(sources: readonly Source[]): boolean {
    return dataVersion(this.#session) === this.#dataVersion && (this.#hasWorker || !needsWorker(sources));
  }
}
