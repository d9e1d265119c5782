import type { JSX } from 'preact';
import { opening } from '../../../components/address.js';
import { Empty } from '../../../components/card.js';
import { Action } from '../../../components/link.js';
import { Client } from '../../../components/triage/cards.js';
import { Evidence, Status } from '../../../components/triage/evidence.js';
import { shortened, timeText } from '../../../components/wording.js';
import type { FindingDetail } from '../../../reports/triage/finding-details.js';
import { groupBy } from '../../../text/group-by.js';
import { counted } from '../../../text/numbers.js';
import { Answered } from '../../parts/answered.js';
import { Drawer } from '../../parts/drawer.js';
import { ExportMenu } from '../../parts/export-menu.js';
import { useLimit } from '../../parts/more.js';
import { useScreen } from '../../state/screen.js';
import { useAnswer } from '../../state/use-answer.js';

export const NOTHING = 'No findings among these requests.';
export const USUAL_FINDINGS = 50;

/** One entry for each request, with all its findings. */
export function FindingList({ findings }: { findings: readonly FindingDetail[] }): JSX.Element {
  if (findings.length === 0) return <Empty>{NOTHING}</Empty>;
  return (
    <>
      {[...groupBy(findings, ({ key }) => String(key))].map(([key, own]) => {
        const [{ time, client, status, method, url, file, line }] = own;
        return (
          <article class="entry finding" key={key}>
            <div>
              <p class="soft">{timeText(time)}</p>
              {client && <Client address={client} />}
              <p class="soft">
                <Status status={status} /> {shortened(method)}
              </p>
            </div>
            <div>
              {own.map((finding, i) => (
                <Evidence
                  key={i}
                  finding={finding}
                  {...(i === 0 && { url, logged: `${file.split('/').at(-1)}:${line}` })}
                />
              ))}
            </div>
            <Action class="button" title="Open this request" to={[opening('request', key)]}>
              Request
            </Action>
          </article>
        );
      })}
    </>
  );
}

const TITLES: Readonly<Record<string, string>> = { unusual: 'Unusual 2xx', worked: 'May have worked' };

/** The requests behind a number of a campaign. It changes no filter, so the rest of triage stays as it was. */
export function CampaignDrawer({ campaignKey }: { campaignKey: string }): JSX.Element {
  const { address, filters } = useScreen();
  const only = address.get('only');
  const [limit, more] = useLimit(USUAL_FINDINGS, `campaign ${campaignKey}`);
  const asking = useAnswer('campaign', {
    // A story counts its campaigns without the screen's filters.
    ...(address.has('story') ? {} : filters),
    'min-severity': address.get('severity'),
    key: campaignKey,
    only,
    limit,
  });
  const { answer } = asking;
  const requests = answer && counted(new Set(answer.findings.map(({ key }) => key)).size, 'request');
  const subject = only ? (Object.hasOwn(TITLES, only) ? TITLES[only] : shortened(only)) : 'Evidence';
  const title = requests ? `${subject}: ${answer.has_more ? 'the first ' : ''}${requests}` : subject;
  return (
    <Drawer name="campaign" title={title} tools={<ExportMenu title="Evidence" asking={asking} />}>
      <Answered asking={asking}>
        {({ findings, has_more }) => (
          <>
            <FindingList findings={findings} />
            {has_more && more}
          </>
        )}
      </Answered>
    </Drawer>
  );
}
