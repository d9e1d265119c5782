import type { JSX } from 'preact';
import { type Change, closing, only, opening, without } from '../../components/address.js';
import { Notes } from '../../components/card.js';
import { IconButton } from '../../components/icon.js';
import { Link } from '../../components/link.js';
import { Evidence, Status } from '../../components/triage/evidence.js';
import { Marked } from '../../components/triage/marked.js';
import { labelOf, measureText, shortened, visible } from '../../components/wording.js';
import { leadingMarks, MOST_MARKS, PART_NAMES } from '../../output/mark-text.js';
import type { Row, Value } from '../../query/question.js';
import { counted } from '../../text/numbers.js';
import { cutShort } from '../../text/shorten.js';
import type { DecodedTarget } from '../../url/explain.js';
import { Answered } from '../parts/answered.js';
import { Drawer } from '../parts/drawer.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useLimit } from '../parts/more.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';

/** Characters of a URL or a field that are shown at once. */
const ROOM = 1000;
const USUAL_PARTS = 50;
/** In the order of interest. Fields that are not named here follow them. */
const FIRST_FIELDS = 'time client status method host path query bytes duration_ms referer user_agent'.split(' ');
/** These are shown with the URL, or as part of another field. */
const SHOWN_ELSEWHERE = ['target', 'url', 'extra', 'referer_text'];

/** All of a text that is too long to show at once. The browser lays it out only when it is opened. */
function Whole({ text }: { text: string }): JSX.Element | null {
  if (text.length <= ROOM) return null;
  return (
    <details class="whole">
      <summary>All {counted(text.length, 'character')}</summary>
      <p class="logged">{visible(text)}</p>
    </details>
  );
}

function Marks({ decoded: { target, marks } }: { decoded: DecodedTarget }): JSX.Element | null {
  const [most, more] = useLimit(MOST_MARKS);
  const { shown, rest } = leadingMarks(marks, most);
  if (shown.length === 0) return null;
  return (
    <>
      <ul class="marks" aria-label="Flags">
        {shown.map(({ flag, start, end, explanation }) => (
          <li key={explanation}>
            <span class="tag medium">{flag}</span> <code>{shortened(target.slice(start, end))}</code>{' '}
            {shortened(explanation)}
          </li>
        ))}
      </ul>
      {rest && <p class="note">{rest}</p>}
      {rest && more}
    </>
  );
}

function Parts({ decoded: { components } }: { decoded: DecodedTarget }): JSX.Element | null {
  const [most, more] = useLimit(USUAL_PARTS);
  const changed = components.filter(({ raw, text }) => raw !== text);
  if (changed.length === 0) return null;
  return (
    <>
      <table class="plain parts">
        <thead>
          <tr>
            {['Part', 'As sent', 'Decoded', 'Charset'].map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {changed.slice(0, most).map(({ place, raw, text, charset }, i) => (
            <tr key={i}>
              <td class="soft">{PART_NAMES[place]}</td>
              <td class="logged">{shortened(raw)}</td>
              <td class="logged">{shortened(text)}</td>
              <td class="soft">{charset}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {changed.length > most && <p class="note">Left out: {counted(changed.length - most, 'more part')}.</p>}
      {changed.length > most && more}
    </>
  );
}

function Spellings({ decoded: { target, path, query, marks } }: { decoded: DecodedTarget }): JSX.Element {
  const url = query === null ? path : `${path}?${query}`;
  return (
    <div class="spellings">
      <div>
        <h3>As sent</h3>
        <Marked text={target} spans={marks} room={ROOM} />
        <Whole text={target} />
      </div>
      <div>
        <h3>Decoded</h3>
        <Marked text={url} spans={[]} room={ROOM} />
        <Whole text={url} />
      </div>
    </div>
  );
}

function Field({ name, value, filterValue = value }: { name: string; value: Value; filterValue?: Value }): JSX.Element {
  const dimension = name.includes(':') ? name : name.replaceAll('_', '-');
  const isDimension = useScreen().about.dimensions.some((each) => each.name === dimension.split(':')[0]);
  const apply = (change: Change): void => go(change, closing());
  const label = shortened(labelOf(name.replace('duration_ms', 'duration')));
  const text = name === 'duration_ms' ? measureText(name, value) : String(value ?? '') || '–';
  return (
    <div>
      <dt>{label}</dt>
      <dd class={value === null || value === '' ? 'soft' : ''}>
        {name === 'status' ? <Status status={value} named /> : <bdi>{visible(cutShort(text, ROOM))}</bdi>}
        <Whole text={text} />
      </dd>
      {isDimension && (
        <dd class="tools">
          <IconButton
            name="sieve"
            label={`Only this ${label.toLowerCase()}`}
            onClick={() => apply(only(dimension, filterValue))}
          />
          <IconButton
            name="exclude"
            label={`Exclude this ${label.toLowerCase()}`}
            onClick={() => apply(without(dimension, filterValue))}
          />
        </dd>
      )}
    </div>
  );
}

function Fields({ fields }: { fields: Row }): JSX.Element {
  const names = [...new Set([...FIRST_FIELDS, ...Object.keys(fields)])].filter(
    (name) => !SHOWN_ELSEWHERE.includes(name),
  );
  const extra: Record<string, Value> = JSON.parse(String(fields.extra ?? '{}'));
  return (
    <dl class="fields">
      {names.map((name) => (
        <Field
          key={name}
          name={name}
          value={fields[name]}
          filterValue={name === 'referer' ? fields.referer_text : undefined}
        />
      ))}
      {Object.entries(extra).map(([key, value]) => (
        <Field key={`extra:${key}`} name={`extra:${key}`} value={value} />
      ))}
    </dl>
  );
}

export function RequestDrawer({ requestKey }: { requestKey: string }): JSX.Element {
  const asking = useAnswer('request', { key: requestKey });
  const client = asking.answer?.fields.client;
  const story = client && (
    <Link class="button" to={[opening('story', String(client))]}>
      This client’s story
    </Link>
  );
  return (
    <Drawer
      name="request"
      title="Request"
      tools={
        <>
          {story}
          <ExportMenu title="Request" asking={asking} />
        </>
      }
    >
      <Answered asking={asking}>
        {({ fields, decoded, findings, notes }) => (
          <>
            {findings.length > 0 && <h3>Findings</h3>}
            {findings.map((finding) => (
              <Evidence key={`${finding.rule} ${finding.place}`} finding={finding} />
            ))}
            {decoded ? (
              <Spellings decoded={decoded} />
            ) : (
              <p class="note">This line holds no HTTP request. What was sent is under “extra:request”.</p>
            )}
            {decoded && <Marks decoded={decoded} />}
            {decoded && <Parts decoded={decoded} />}
            <Notes notes={notes} />
            <h3>Fields</h3>
            <Fields fields={fields} />
          </>
        )}
      </Answered>
    </Drawer>
  );
}
