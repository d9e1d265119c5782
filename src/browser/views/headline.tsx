import type { JSX } from 'preact';
import { adding, type Change, setting, statusFrom, viewing } from '../../components/address.js';
import { Link } from '../../components/link.js';
import { TO_TRIAGE } from '../../components/triage/verdict.js';
import { measureText } from '../../components/wording.js';
import { Answered } from '../parts/answered.js';
import { AskedVerdict } from '../parts/asked-verdict.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useScreen } from '../state/screen.js';
import { useAnswer } from '../state/use-answer.js';

const listed = (sort?: string): Change[] => [viewing('requests'), setting({ sort, reverse: undefined })];
const anyFlag: Change = (address) => address.has('flag') || adding('flag', 'any')(address);

/** Each figure links to the requests behind it. */
const FIGURES: readonly { name: string; label: string; about: string; to: Change[] }[] = [
  { name: 'requests', label: 'Requests', about: 'List them', to: listed() },
  { name: 'visitors', label: 'Addresses', about: 'Distinct client addresses', to: [setting({ open: 'client' })] },
  { name: 'bytes', label: 'Sent', about: 'List the largest answers', to: listed('bytes') },
  { name: 'error_rate', label: 'Errors', about: 'Status 400 or above', to: [statusFrom(400), ...listed()] },
  { name: 'server_error_rate', label: 'Server errors', about: 'Status 5xx', to: [statusFrom(500), ...listed()] },
  { name: 'p50', label: 'Median time', about: 'List the slowest', to: listed('duration') },
  { name: 'p95', label: '95th percentile', about: 'List the slowest', to: listed('duration') },
  { name: 'flagged', label: 'Flagged URLs', about: 'Requests with an oddly encoded URL', to: [anyFlag, ...listed()] },
];

export function Headline({ withVerdict = false }: { withVerdict?: boolean }): JSX.Element {
  const { about, filters } = useScreen();
  const measure = ['server_error_rate', ...(about.has_durations ? ['p50', 'p95'] : [])];
  const asking = useAnswer('totals', { ...filters, measure });
  // Findings may have to be made first, so they are fetched separately.
  const triage = useAnswer('suspicious', filters);
  return (
    <>
      {withVerdict && <AskedVerdict asking={triage} />}
      <section class="card headline" aria-label="Totals">
        <Answered asking={asking}>
          {({ totals }) => (
            <>
              {FIGURES.filter(({ name }) => name in totals).map(({ name, label, about: title, to }) => (
                <Link key={name} class={`figure ${name}`} title={title} to={to}>
                  <span>{label}</span> <b>{measureText(name, totals[name])}</b>
                </Link>
              ))}
              <Link
                class="figure suspicious"
                title="Requests with a finding of at least medium severity"
                to={TO_TRIAGE}
              >
                <span>Suspicious</span>{' '}
                <b class={triage.isLoading ? 'soft' : ''}>{measureText('requests', triage.answer?.requests)}</b>
              </Link>
            </>
          )}
        </Answered>
        <ExportMenu title="Totals" asking={asking} />
      </section>
    </>
  );
}
