import { UsageError } from '../../errors.js';
import { Logsieve } from '../../library/logsieve.js';
import { DEFAULT_DATABASE, type LogsieveOptions } from '../../library/source/settings.js';
import type { OutputFormat } from '../../output/format.js';
import { outputFile, type Sink, streamSink } from '../../output/sink.js';
import type { FallbackOptions } from '../../parse/fallbacks.js';
import { oneOf } from '../../text/names.js';
import { printableLines } from '../../text/printable.js';
import { spanMs } from '../../time/moment.js';
import type { Settings } from '../config.js';
import { looksLikePath } from '../options/log-arguments.js';
import { logsOf } from '../options/log-options.js';
import type { Options } from './command.js';

/** A message for the user, apart from the results. */
export function tell(message: string): void {
  process.stderr.write(`${printableLines(message)}\n`);
}

/** One run of one command: its options, from the command line or else the config file, and where its results go. */
export class Invocation {
  readonly operands: readonly string[];
  readonly config: Settings;
  /** One of the logs of `--from` could not be read, so the answer is of the others alone. */
  hasFailedInput = false;
  readonly #options: Options;
  readonly #given: Settings;
  #sink: Sink | undefined;
  #core: Logsieve | undefined;

  constructor(options: Options, given: Settings, operands: readonly string[], config: Settings) {
    this.#options = options;
    this.#given = given;
    this.operands = operands;
    this.config = config;
  }

  takes(name: string): boolean {
    return name in this.#options;
  }

  list(name: string): string[] {
    const values = [this.#value(name) ?? []].flat();
    // yargs reads --no-NAME as false, whatever the option's type.
    if (values.includes(false))
      throw new UsageError(
        `There is no option --no-${name}.${`not-${name}` in this.#options ? ` Did you mean --not-${name}?` : ''}`,
      );
    return values.map(String);
  }

  /** Of a repeated option, the last. */
  text(name: string): string | undefined {
    const value = this.list(name).at(-1);
    const choices = this.#options[name]?.choices;
    return value !== undefined && choices ? oneOf(`--${name}`, value, choices) : value;
  }

  choice<Name extends string>(name: string, choices: readonly Name[]): Name | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : oneOf(`--${name}`, value, choices);
  }

  /** A list whose values may also be joined by commas. */
  names(name: string): string[] {
    return this.list(name).flatMap((value) => value.split(',').map((part) => part.trim()));
  }

  count(name: string): number | undefined {
    const value = this.text(name);
    if (value !== undefined && !/^\d{1,15}$/.test(value))
      throw new UsageError(`--${name} takes a whole number, not "${value}".`);
    return value === undefined ? undefined : Number(value);
  }

  switch(name: string): boolean | undefined {
    const value = [this.#value(name)].flat().at(-1);
    return value === undefined ? undefined : value === true;
  }

  /** Whether a list is turned off, with `--no-NAME`. */
  isNegated(name: string): boolean {
    const values = [this.#value(name)].flat();
    if (values.includes(false) && values.length > 1) throw new UsageError(`Give --${name} or --no-${name}, not both.`);
    return values.includes(false);
  }

  /** Whether the option is on the command line itself. */
  isGiven(name: string): boolean {
    return this.#given[name] !== undefined;
  }

  /** The fallback charsets. One that is given on the command line holds for every site. */
  get fallbacks(): FallbackOptions {
    const fallbacks = this.isGiven('fallback') ? undefined : (this.config.fallbacks as FallbackOptions['fallbacks']);
    return { fallback: this.text('fallback'), fallbacks };
  }

  get waitMs(): number | undefined {
    const wait = this.text('wait');
    if (wait === undefined) return undefined;
    const ms = wait === '0' ? 0 : spanMs(wait);
    if (!(ms >= 0) || wait.startsWith('-'))
      throw new UsageError(`--wait takes 0 or a length such as 30s, 5m or 2h, not "${wait}".`);
    return ms;
  }

  get db(): string {
    return (this.#given.db === undefined && process.env.LOGSIEVE_DB) || (this.text('db') ?? DEFAULT_DATABASE);
  }

  /** What the general options and the config file say, for the core. */
  get settings(): LogsieveOptions {
    const logs = logsOf(this);
    const url = logs ? undefined : this.text('clickhouse');
    const credential = (name: string): string | undefined =>
      process.env[`LOGSIEVE_CLICKHOUSE_${name.toUpperCase()}`] ?? this.config[`clickhouse-${name}`]?.toString();
    const onProblem = (message: string): void => {
      this.hasFailedInput = true;
      tell(message);
    };
    return {
      db: logs ? undefined : this.db,
      from: logs && { ...logs, onProblem },
      clickhouse: url === undefined ? undefined : { url, user: credential('user'), password: credential('password') },
      geoip: this.list('geoip'),
      timezone: this.text('timezone'),
      rules: this.config.rules as LogsieveOptions['rules'],
      routes: this.config.routes as LogsieveOptions['routes'],
      waitMs: this.waitMs,
      onNote: tell,
    };
  }

  get core(): Logsieve {
    this.#core ??= new Logsieve(this.settings);
    return this.#core;
  }

  /** For commands with formats of their own, ask `text('format')` first. */
  get format(): OutputFormat {
    return (this.text('format') ?? 'table') as OutputFormat;
  }

  /** The file that results go to; undefined for standard output. */
  get output(): string | undefined {
    const path = this.text('output');
    return path === '-' ? undefined : path;
  }

  /** A new file is as private as the database. */
  get sink(): Sink {
    this.#sink ??= this.#openSink(false);
    return this.#sink;
  }

  /** In place of `sink`, for results that say nothing of any person or request. */
  get publicSink(): Sink {
    this.#sink ??= this.#openSink(true);
    return this.#sink;
  }

  /** Puts the output in place if the command got to its end, and otherwise drops it. */
  end(completed: boolean): void {
    if (completed) this.#sink?.finish();
    else this.#sink?.abandon();
    this.#sink = undefined;
    // A pipe that was not read to its end would keep the process alive.
    if (!completed && this.#core && this.list('from').includes('-')) process.stdin.destroy();
  }

  #openSink(isPublic: boolean): Sink {
    const { output, db } = this;
    if (output === undefined) return streamSink(process.stdout, process.env);
    const logs = [...this.list('from'), ...this.operands.filter(looksLikePath)];
    const isElsewhere = this.list('from').length > 0 || this.text('clickhouse') !== undefined;
    return outputFile(output, { db, logs, isElsewhere, isPublic });
  }

  #value(name: string): unknown {
    return this.takes(name) ? (this.#given[name] ?? this.config[name]) : undefined;
  }
}
