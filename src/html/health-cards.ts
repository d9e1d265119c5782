import type { Row } from '../query/question.js';
import type { Dashboard } from '../reports/page/dashboard.js';
import { groupDigits, humanShare } from '../text/numbers.js';
import { FLAGS, type FlagName } from '../url/flags.js';
import { flagCommand, requestsCommand } from './commands.js';
import { logText, type PageContext } from './context.js';
import { html, type Markup } from './markup.js';
import { head, numberCells, withCommand } from './tables.js';

const ENCODING_STYLES: Readonly<Record<string, string>> = {
  ascii: 's3xx',
  'utf-8': 's2xx',
  fallback: 's4xx',
  invalid: 's5xx',
};

function encodingShares(encodings: readonly Row[]): Markup {
  const total = encodings.reduce((sum, { requests }) => sum + Number(requests), 0);
  let x = 0;
  const parts = encodings.map(({ encoding, requests }) => {
    const width = total > 0 ? (Number(requests) / total) * 100 : 0;
    x += width;
    return html`<rect class="${ENCODING_STYLES[String(encoding)]}" x="${(x - width).toFixed(2)}%" width="${width.toFixed(2)}%" height="14"/>`;
  });
  const legend = encodings.map(
    ({ encoding, requests, share }) =>
      html`<li class="${ENCODING_STYLES[String(encoding)]}">${String(encoding)} <b>${groupDigits(Number(requests))}</b> ${humanShare(Number(share))}</li>`,
  );
  return html`<section class="card wide" id="encodings"><header><h3>URLs by encoding</h3></header>
    <svg class="shares" width="100%" height="14" aria-hidden="true">${parts}</svg><ul class="legend">${legend}</ul></section>`;
}

function smallCard(id: string, title: string, table: Markup, wide = false): Markup {
  return html`<section class="card panel${wide && ' wide'}" id="${id}"><header><h3>${title}</h3></header><table>${table}</table></section>`;
}

/** How URLs were encoded, their flags, and the lines that could not be read. */
export function healthCards({ overview, flagExamples }: Dashboard, context: PageContext): Markup {
  const flags = overview.flags.map((row) => {
    const flag = String(row.flag);
    const examples = flagExamples[flag].map(
      ({ target, url }) =>
        html`<p class="example"><code>${logText(target, context)}</code>${url !== target && html` → <code>${logText(url, context)}</code>`}</p>`,
    );
    return html`<tr><td>${withCommand(flag, flagCommand(flag, context), context)}<p class="about">Some component ${FLAGS[flag as FlagName]}.</p>${examples}</td>${numberCells(row, ['requests'])}</tr>`;
  });
  const referers = overview.legacy_referers.map((row) => {
    const command = requestsCommand({ encoding: 'fallback', referer: String(row.referer) }, context);
    return html`<tr><td>${withCommand(String(row.referer), command, context)}</td>${numberCells(row, ['requests'])}</tr>`;
  });
  const rejected = (context.rejected ?? [])
    .slice(0, context.mostRows)
    .map((row) => html`<tr><td>${logText(row.reason, context)}</td>${numberCells(row as Row, ['lines'])}</tr>`);
  return html`
    ${encodingShares(overview.encodings)}
    ${flags.length > 0 && smallCard('flags', 'Flags', html`${head('flag', ['requests'])}<tbody>${flags}</tbody>`, true)}
    ${referers.length > 0 && smallCard('legacy', 'Links to legacy-encoded URLs', html`${head('referer', ['requests'])}<tbody>${referers}</tbody>`)}
    ${rejected.length > 0 && smallCard('rejected', 'Rejected lines, in all imports', html`${head('reason', ['lines'])}<tbody>${rejected}</tbody>`)}`;
}
