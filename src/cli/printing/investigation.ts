import { plainCell } from '../../output/cells.js';
import { labelled, severityTag } from '../../output/evidence-text.js';
import { hangingLine, writeLines } from '../../output/lines.js';
import type { Sink } from '../../output/sink.js';
import { styled } from '../../output/terminal-text.js';
import type { Step } from '../../reports/triage/client-steps.js';
import type { Investigation, RelatedClient } from '../../reports/triage/investigation.js';
import { counted, groupDigits, humanBytes } from '../../text/numbers.js';
import { printable } from '../../text/printable.js';
import { shellCommand } from '../../text/shell.js';
import { campaignText, someOf, writeBreaches } from './campaigns.js';
import { period, shortened } from './triage-groups.js';

const MOST_AGENTS = 3;
const MOST_CAMPAIGNS = 2;
const MOST_RELATED = 5;

function stepText(step: Step, sink: Sink): string {
  const request = step.target === null ? '(not HTTP)' : `${step.method ?? '-'} ${shortened(step.target, 100)}`;
  const more = step.severity ? ` ×${groupDigits(step.requests)}` : ` and ${groupDigits(step.requests - 1)} more`;
  const answer = step.may_have_worked ? ', may have worked' : step.unusual_2xx ? ', an answer of its own' : '';
  const verdict = step.severity ? styled(`${step.rules.join(', ')}${answer}`, step.severity, sink.colour) : 'ordinary';
  const status = String(step.status ?? '-').padEnd(3);
  return hangingLine(
    `  ${step.time}  ${status}  ${printable(request)}${step.requests > 1 ? more : ''}  [${verdict}]`,
    sink,
  );
}

function relatedText({ client, paths, agents }: RelatedClient): string {
  const common = [...(agents.length > 0 ? ['the same agent'] : []), ...(paths.length > 0 ? [someOf(paths, 2)] : [])];
  return `${shortened(client)}: ${common.join('; ')}`;
}

/** `source` holds the options that say which database is meant, so that the commands can be pasted as they are. */
export async function writeInvestigation(sink: Sink, story: Investigation, source: readonly string[]): Promise<void> {
  const heading = (text: string): Promise<void> => sink.write(`${styled(text, 'bold', sink.colour)}\n`);
  const { severity, agents, steps, total_steps, related } = story;
  await sink.write(
    [
      `${severity ? `${severityTag(severity, sink)} ` : ''}${styled(printable(story.client), 'bold', sink.colour)}: `,
      `${counted(story.requests, 'request')}, ${groupDigits(story.suspicious)} suspicious, ${humanBytes(story.bytes)} sent\n`,
      story.cdn
        ? labelled('note', `This address is ${story.cdn}'s, so these may be many clients. Do not block it.`, sink)
        : '',
      labelled('seen', period(story), sink),
      labelled('status', plainCell(story.statuses), sink),
      ...agents
        .slice(0, MOST_AGENTS)
        .map(({ agent, requests }) =>
          labelled('agent', `${shortened(agent ?? '-', 150)} ×${groupDigits(requests)}`, sink),
        ),
      agents.length > MOST_AGENTS ? labelled('', 'and other agents', sink) : '',
      '\n',
    ].join(''),
  );
  await writeBreaches(sink, story.breaches);
  const part =
    steps.length < total_steps ? ` (${steps.length} of ${groupDigits(total_steps)} steps; --limit 0 shows all)` : '';
  await heading(`What it tried and got${part}`);
  await sink.write(`${steps.map((step) => stepText(step, sink)).join('')}\n`);
  if (story.campaigns.length > 0) {
    await heading('Its campaign');
    await sink.write(
      `${story.campaigns
        .slice(0, MOST_CAMPAIGNS)
        .map((each) => campaignText(each, sink))
        .join('')}\n`,
    );
  }
  if (related.length > 0) {
    await heading('Other clients with the same rare paths or agent');
    const more = related.length > MOST_RELATED ? ['and more; --format json lists up to 50'] : [];
    await writeLines(sink, [...related.slice(0, MOST_RELATED).map(relatedText), ...more, ''], '  ');
  }
  await heading('To go on');
  const commands = [
    ['requests', '--client', story.client],
    ...(severity ? [['triage', '--details', '--client', story.client]] : []),
    ...(related.length > 0 ? [['investigate', related[0].client]] : []),
    ...(severity && !story.cdn ? [['triage', '--format', 'addresses', '--client', story.client]] : []),
  ];
  await sink.write(
    commands.map((words) => `  ${printable(shellCommand(['logsieve', ...words, ...source]))}\n`).join(''),
  );
}
