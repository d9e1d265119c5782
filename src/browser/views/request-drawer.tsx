import type { JSX } from 'preact';
import { type Change, only, setting, without } from '../../components/address.js';
import { Notes } from '../../components/card.js';
import { IconButton } from '../../components/icon.js';
import { Link } from '../../components/link.js';
import { Evidence, Marked, Status } from '../../components/triage/evidence.js';
import { labelOf, measureText, shortened, visible } from '../../components/wording.js';
import type { Row, Value } from '../../query/question.js';
import type { DecodedTarget } from '../../url/explain.js';
import { Answered } from '../parts/answered.js';
import { Drawer } from '../parts/drawer.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';

/** A URL can repeat one fault thousands of times, so only this many are explained. */
const MOST_MARKS = 20;
const MOST_PARTS = 100;
const PART_NAMES = { path: 'segment', name: 'parameter', value: 'value' };
/** In the order of interest. Fields that are not named here follow them. */
const FIRST_FIELDS = 'time client status method host path query bytes duration_ms referer user_agent'.split(' ');
/** These are shown with the URL, or as part of another field. */
const SHOWN_ELSEWHERE = ['target', 'url', 'extra', 'referer_text'];

function Url({ decoded }: { decoded: DecodedTarget }): JSX.Element {
  const { target, path, query, marks, components } = decoded;
  const distinct = [...new Map(marks.map((mark) => [mark.explanation, mark])).values()].slice(0, MOST_MARKS);
  const changed = components.filter(({ raw, text }) => raw !== text).slice(0, MOST_PARTS);
  return (
    <>
      <div class="spellings">
        <div>
          <h3>As sent</h3>
          <Marked text={target} spans={marks.slice(0, 2000)} />
        </div>
        <div>
          <h3>Decoded</h3>
          <Marked text={query === null ? path : `${path}?${query}`} spans={[]} />
        </div>
      </div>
      {distinct.length > 0 && (
        <ul class="marks" aria-label="Flags">
          {distinct.map(({ flag, start, end, explanation }) => (
            <li key={explanation}>
              <span class="tag medium">{flag}</span> <code>{shortened(target.slice(start, end))}</code>{' '}
              {visible(explanation)}
            </li>
          ))}
        </ul>
      )}
      {changed.length > 0 && (
        <table class="plain parts">
          <thead>
            <tr>
              {['Part', 'As sent', 'Decoded', 'Charset'].map((head) => (
                <th key={head}>{head}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {changed.map(({ place, raw, text, charset }, i) => (
              <tr key={i}>
                <td class="soft">{PART_NAMES[place]}</td>
                <td class="logged">{shortened(raw)}</td>
                <td class="logged">{shortened(text)}</td>
                <td class="soft">{charset}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

function Field({ name, value, filterValue = value }: { name: string; value: Value; filterValue?: Value }): JSX.Element {
  const dimension = name.includes(':') ? name : name.replaceAll('_', '-');
  const isDimension = useScreen().about.dimensions.some((each) => each.name === dimension.split(':')[0]);
  const apply = (change: Change): void => go(change, setting({ request: undefined }));
  const label = visible(labelOf(name.replace('duration_ms', 'duration')));
  const text = name === 'duration_ms' ? measureText(name, value) : visible(value ?? '–') || '–';
  return (
    <div>
      <dt>{label}</dt>
      <dd class={value === null || value === '' ? 'soft' : ''}>
        {name === 'status' ? <Status status={value} named /> : <bdi>{text}</bdi>}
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
  const asking = useAnswer('request', { key: requestKey }, false);
  const client = asking.answer?.fields.client;
  const story = client && (
    <Link class="button" to={[setting({ request: undefined, story: String(client) })]}>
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
            {decoded ? (
              <Url decoded={decoded} />
            ) : (
              <p class="note">This line holds no HTTP request. What was sent is under “extra:request”.</p>
            )}
            {findings.length > 0 && <h3>Findings</h3>}
            {findings.map((finding) => (
              <Evidence key={`${finding.rule} ${finding.place}`} finding={finding} />
            ))}
            <Notes notes={notes} />
            <h3>Fields</h3>
            <Fields fields={fields} />
          </>
        )}
      </Answered>
    </Drawer>
  );
}
