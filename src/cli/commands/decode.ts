import { UsageError } from '../../errors.js';
import { LONGEST_LINE, lineBlocks } from '../../input/blocks.js';
import type { Explained } from '../../library/triage/decode.js';
import { findingText, labelled, pointedAt, severityTag } from '../../output/evidence-text.js';
import { hangingLine, linesText } from '../../output/lines.js';
import { leadingMarks, PART_NAMES } from '../../output/mark-text.js';
import { type Fields, writeRecords } from '../../output/rows.js';
import type { Sink } from '../../output/sink.js';
import { styled } from '../../output/terminal-text.js';
import { showingBlanks } from '../../text/blanks.js';
import { toBuffer } from '../../text/bytes.js';
import { printable } from '../../text/printable.js';
import { cutShort } from '../../text/shorten.js';
import type { Command } from '../invocation/command.js';
import { commonOptions } from '../options/option.js';

/** The whole URL stands above the table of its parts. */
const LONGEST_PART = 200;

/** Lines from standard input are bytes, so they may hold what an argument cannot. */
async function* targets(operands: readonly string[]): AsyncGenerator<string | Uint8Array> {
  if (operands.length === 0 && process.stdin.isTTY)
    throw new UsageError("Give a URL, as in: logsieve decode '/gr%F6%DFe'");
  for (const operand of operands.length > 0 ? operands : ['-']) {
    if (operand !== '-') yield operand;
    for await (const block of operand === '-' ? lineBlocks(process.stdin) : []) {
      for (const line of block.split('\n')) {
        if (line.length > LONGEST_LINE) throw new UsageError('A URL may be up to 1 MiB long.');
        if (line !== '') yield toBuffer(line);
      }
    }
  }
}

async function writeExplanation(sink: Sink, url: Explained): Promise<void> {
  const parts = {
    scheme: url.scheme,
    host: url.host,
    port: url.port,
    path: url.path,
    query: url.query,
    flags: url.flags.join(', ') || 'none',
  };
  const lines = Object.entries(parts).map(([label, value]) =>
    value === null ? '' : labelled(label, String(value), sink),
  );
  await sink.write(
    `${hangingLine(styled(url.target, 'bold', sink.colour), sink)}${lines.join('')}${url.components.length > 0 ? '\n' : ''}`,
  );
  const components = url.components.map(({ place, raw, text, charset }) => ({
    part: PART_NAMES[place],
    raw: cutShort(raw, LONGEST_PART),
    decoded: showingBlanks(cutShort(text, LONGEST_PART)),
    charset,
  }));
  await writeRecords(sink, 'table', ['part', 'raw', 'decoded', 'charset'], [components]);
  const { shown, rest } = leadingMarks(url.marks);
  for (const { flag, start, end, explanation } of shown) {
    await sink.write(
      `\n${styled(flag, 'bold', sink.colour)}\n${pointedAt('', url.target, start, end, sink)}${labelled('', explanation, sink)}`,
    );
  }
  if (rest) await sink.write(`\n${linesText(sink, [`${rest} --format json has them all.`])}`);
  for (const finding of url.findings) {
    await sink.write(
      `\n${severityTag(finding.severity, sink)} ${styled(finding.rule, 'bold', sink.colour)} in ${printable(finding.place)}\n${findingText(finding, sink)}`,
    );
  }
  if (!url.characters) return;
  await sink.write(url.characters.length > 0 ? '\n' : '\nEvery character is ASCII.\n');
  await writeRecords(sink, 'table', ['character', 'code_point', 'utf8', 'utf16', 'utf32'], [url.characters]);
}

export const command: Command = {
  operands: 'URL...',
  options: {
    chars: { type: 'switch', about: 'list the non-ASCII characters with their UTF-8, UTF-16 and UTF-32 units' },
    fallback: { type: 'text', about: 'charset of components that are not UTF-8 (default: latin1)' },
    ...commonOptions(),
  },
  notes: 'With no URL, or with -, it reads one from each line of standard input.',
  examples: [
    ["decode '/img/..%C0%AF..%C0%AFetc/passwd'", 'What a suspicious URL hides'],
    ["decode --chars '/gr%C3%B6%C3%9Fe?q=%F0%9D%92%9C'", 'Its characters in each Unicode encoding'],
    ["decode --fallback windows-1251 '/%EC%E8%F0'", 'A legacy URL in another charset'],
  ],
  async run(invocation) {
    const { sink, format, core } = invocation;
    const [fallback, withCharacters] = [invocation.text('fallback'), invocation.switch('chars')];
    async function* explained(): AsyncGenerator<Explained> {
      for await (const target of targets(invocation.operands))
        yield await core.decode(target, { fallback, chars: withCharacters });
    }
    if (format === 'table') {
      let count = 0;
      for await (const url of explained()) {
        if (count++ > 0) await sink.write('\n');
        await writeExplanation(sink, url);
      }
      return;
    }
    const isJson = format === 'json' || format === 'jsonl';
    const flat = (url: Explained): Fields => ({
      ...url,
      findings: url.findings.map(({ rule }) => rule),
      characters: url.characters?.map((each) => each.code_point),
    });
    async function* records(): AsyncGenerator<Fields[]> {
      for await (const url of explained()) yield [isJson ? { ...url } : flat(url)];
    }
    const columns = [
      'target',
      'scheme',
      'host',
      'port',
      'path',
      'query',
      'flags',
      ...(isJson ? ['components', 'marks'] : []),
      'findings',
    ];
    await writeRecords(sink, format, withCharacters ? [...columns, 'characters'] : columns, records());
  },
};
