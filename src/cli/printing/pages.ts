import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileProblem, LogsieveError, UsageError } from '../../errors.js';
import type { PageOptions } from '../../library/reporting/page.js';
import type { Invocation } from '../invocation/invocation.js';
import type { Options } from '../options/option.js';

/* The web pages of `report`. */

export const PAGE_OPTIONS: Options = {
  each: {
    type: 'text',
    about: 'host: write a page for each site, and an index, into the --output directory',
    choices: ['host'],
  },
  public: { type: 'switch', about: 'a page for others: no addresses, triage, commands or paths of this machine' },
};

/** `--each` and `--public` exist only for pages, so they need no `--format`. */
export function wantsPage(invocation: Invocation): boolean {
  const format = invocation.text('format');
  const option = invocation.text('each') ? '--each' : invocation.switch('public') && '--public';
  if (option && format !== undefined && format !== 'html')
    throw new UsageError(`${option} is for web pages, so it cannot be used with --format ${format}.`);
  return format === undefined ? Boolean(option) || /\.html?$/i.test(invocation.output ?? '') : format === 'html';
}

function makeDirectory(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new LogsieveError(`Cannot make the directory ${path}: ${fileProblem(error)}`);
  }
}

async function writeSitePages(invocation: Invocation, options: PageOptions): Promise<void> {
  const directory = invocation.output;
  if (!directory) throw new UsageError('--each writes several files. Name their directory with --output DIR.');
  for await (const { file, html } of invocation.core.sitePages(options)) {
    makeDirectory(directory);
    const sink = invocation.fileSink(join(directory, file), Boolean(options.public));
    try {
      await sink.write(html);
      sink.finish();
    } catch (error) {
      sink.abandon();
      throw error;
    }
  }
}

export async function writePages(invocation: Invocation, given: PageOptions): Promise<void> {
  const options = { ...given, config: invocation.configPath, public: invocation.switch('public') };
  if (invocation.text('each')) return writeSitePages(invocation, options);
  const page = await invocation.core.page(options);
  await (options.public ? invocation.publicSink : invocation.sink).write(page);
}
