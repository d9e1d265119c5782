import { UsageError } from '../../errors.js';
import { Logsieve } from '../../library/logsieve.js';
import { DEFAULT_DATABASE, type LogsieveOptions } from '../../library/source/settings.js';
import type { OutputFormat } from '../../output/format.js';
import { outputFile } from '../../output/output-file.js';
import { type Sink, streamSink } from '../../output/sink.js';
import { spanMs } from '../../time/moment.js';
import { looksLikePath } from '../options/log-arguments.js';
import { logsOf } from '../options/log-options.js';
import { type OptionSources, OptionValues } from '../options/option-values.js';
import { tell } from '../terminal/messages.js';

/** One run of one command: the values of its options, the core that they set up, and where its results go. */
export class Invocation extends OptionValues {
  readonly operands: readonly string[];
  /** What the config file says for another command, for a command that also does that one's work. */
  readonly configuredFor: (command: string) => Promise<OptionValues>;
  /** One of the logs of `--from` could not be read, so the answer covers only the others. */
  hasFailedInput = false;
  #sink: Sink | undefined;
  #core: Logsieve | undefined;

  constructor(sources: OptionSources, operands: readonly string[], configuredFor: Invocation['configuredFor']) {
    super(sources);
    this.operands = operands;
    this.configuredFor = configuredFor;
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
    return (!this.isGiven('db') && process.env.LOGSIEVE_DB) || (this.text('db') ?? DEFAULT_DATABASE);
  }

  /** The config file, if the user named one. */
  get configPath(): string | undefined {
    return this.text('config') ?? (process.env.LOGSIEVE_CONFIG || undefined);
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
      // `import` has no such option, which would be mistaken for --log-timezone, but keeps history in this zone.
      timezone: this.text('timezone') ?? this.config.timezone?.toString(),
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

  /** A command with formats of its own, such as `html`, must look for those with `text('format')` first. */
  get format(): OutputFormat {
    return (this.text('format') ?? 'table') as OutputFormat;
  }

  /** The file that results go to; undefined for standard output. */
  get output(): string | undefined {
    const path = this.text('output');
    return path === '-' ? undefined : path;
  }

  /** Where the results go. A new file is as private as the database. */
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
    return this.output === undefined ? streamSink(process.stdout, process.env) : this.fileSink(this.output, isPublic);
  }

  /** For a command that writes several files. It must finish or abandon each itself. */
  fileSink(path: string, isPublic: boolean): Sink {
    const { db } = this;
    const logs = [...this.list('from'), ...this.list('logs'), ...this.operands.filter(looksLikePath)];
    const isElsewhere = this.list('from').length > 0 || this.text('clickhouse') !== undefined;
    return outputFile(path, { db, logs, isElsewhere, isPublic });
  }
}
