import { WRAPPERS } from '../../formats/wrappers/wrappers.js';
import type { FileInspection } from '../../library/importing/formats.js';
import { writeLines } from '../../output/lines.js';
import { writeRecords } from '../../output/rows.js';
import { counted, groupDigits } from '../../text/numbers.js';
import { printable, printableLines } from '../../text/printable.js';
import { type Command, EXIT } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { LOG_OPTIONS, parseOptionsOf } from '../options/log-options.js';
import { commonOptions } from '../options/option.js';
import { exampleText, inferredText } from '../printing/layout.js';
import { tell } from '../terminal/messages.js';

async function listFormats({ core, sink, format }: Invocation): Promise<void> {
  const rows = await core.formats();
  const isBrief = format === 'table' || format === 'markdown';
  await writeRecords(sink, format, Object.keys(rows[0]).slice(0, isBrief ? 3 : 5), [rows]);
  if (format !== 'table') return;
  await writeLines(sink, [
    '',
    'Any other layout is inferred. "logsieve formats FILE" shows how a log would be read.',
    `Each is also found inside: ${WRAPPERS.map(({ name }) => name).join(', ')}.`,
  ]);
}

function inspectionText(inspection: FileInspection): string {
  const { file, formats, requests, rejected, log_format, example, first_rejected, notes } = inspection;
  const format = formats.length > 0 ? `${formats.join(', ')} format` : 'no format fits';
  const reading =
    example &&
    (log_format ? inferredText({ log_format, example }) : `  One line was read as:\n${exampleText(example)}`);
  const remarks = [...(first_rejected ? [`first rejected, ${first_rejected}`] : []), ...notes];
  return [
    `${printable(file)}: ${format}; ${counted(requests, 'request')} and ${groupDigits(rejected)} rejected in the lines looked at\n`,
    reading ?? '',
    ...remarks.map((remark) => `  ${printableLines(remark).replaceAll('\n', '\n  ')}\n`),
  ].join('');
}

async function inspectFiles(invocation: Invocation): Promise<number> {
  const { core, operands, sink, format } = invocation;
  const inspections = await core.inspect(operands, parseOptionsOf(invocation));
  // A pipe that is still open would keep the process alive.
  if (operands.includes('-')) process.stdin.destroy();
  if (format === 'table')
    await sink.write(
      inspections
        .filter(({ problem }) => !problem)
        .map(inspectionText)
        .join(''),
    );
  else
    await writeRecords(sink, format, Object.keys(inspections[0]), [
      inspections.map((inspection) => ({ ...inspection })),
    ]);
  for (const { file, problem, warnings } of inspections) {
    if (problem) tell(`${file}: ${problem}`);
    for (const warning of warnings) tell(`Warning: ${file}: ${warning}`);
  }
  return inspections.some(({ problem, requests, first_rejected }) => problem || (requests === 0 && first_rejected))
    ? EXIT.failed
    : 0;
}

export const command: Command = {
  operands: '[FILE...]',
  options: { ...LOG_OPTIONS, ...commonOptions() },
  examples: [
    ['formats', 'The names that --log-format takes'],
    ['formats --format json', 'The same, with other names and a sample line for each'],
    ['formats access.log', 'How this log would be read, without importing it'],
  ],
  async run(invocation) {
    if (invocation.operands.length > 0) return inspectFiles(invocation);
    await listFormats(invocation);
    return 0;
  },
};
