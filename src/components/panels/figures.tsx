import type { ComponentChildren, JSX } from 'preact';
import type { Value } from '../../query/question.js';
import { type Change, setting, viewing } from '../address.js';
import { behind } from '../behind.js';
import { Link } from '../link.js';
import { TO_TRIAGE } from '../triage/verdict.js';
import { measureText, unitOf } from '../wording.js';

interface Definition {
  readonly label: string;
  readonly about: string;
  /** By default the requests behind it. */
  readonly to?: readonly Change[];
}

const FIGURES = {
  people: { label: 'People', about: 'Browsers that behaved like a person’s, each counted once a day' },
  visits: { label: 'Visits', about: 'Runs of page views with no gap over 30 minutes' },
  pageviews: { label: 'Page views', about: 'Pages that people were served' },
  bounce_rate: { label: 'Bounce rate', about: 'Visits with one page view' },
  visit_duration: { label: 'Visit duration', about: 'The mean time from first to last page view' },
  requests: { label: 'Requests', about: 'List them' },
  visitors: {
    label: 'Addresses',
    about: 'Distinct client addresses, bots included',
    to: [viewing('overview'), setting({ open: 'clients' })],
  },
  bytes: { label: 'Sent', about: 'List the largest answers' },
  error_rate: { label: 'Errors', about: 'Status 400 or above' },
  server_error_rate: { label: 'Server errors', about: 'Status 5xx' },
  p50: { label: 'Median time', about: 'List the slowest' },
  p95: { label: '95th percentile', about: 'List the slowest' },
  flagged: { label: 'Flagged URLs', about: 'Requests with an oddly encoded URL' },
  suspicious: { label: 'Suspicious', about: 'Requests with a finding of at least medium severity', to: TO_TRIAGE },
} as const satisfies Record<string, Definition>;

export type FigureName = keyof typeof FIGURES;

export const PEOPLE_FIGURES = ['people', 'visits', 'pageviews', 'bounce_rate', 'visit_duration'] as const;

interface FigureProps {
  readonly name: FigureName;
  /** Undefined while it is on its way. */
  readonly value: Value | undefined;
  readonly children?: ComponentChildren;
}

export function Figure({ name, value, children }: FigureProps): JSX.Element {
  const { label, about, to = behind(name) }: Definition = FIGURES[name];
  return (
    <Link class={`figure ${name}`} title={about} to={to}>
      <span>{label}</span>{' '}
      <b id={`total-${name}`} data-value={String(value ?? '')} class={value === undefined ? 'soft' : undefined}>
        {value === undefined ? '…' : measureText(name, value)}
      </b>
      {children}
    </Link>
  );
}

/** Such as `▲ 12.5%`. A rate moves by points. */
export function movementText(name: string, before: number, now: number): string {
  const arrow = now === before ? '=' : now > before ? '▲' : '▼';
  if (unitOf(name) === 'ratio') return `${arrow} ${Math.abs((now - before) * 100).toFixed(1)} points`;
  if (before === 0 && now > 0) return `${arrow} from 0`;
  return `${arrow} ${Math.abs((now / before - 1 || 0) * 100).toFixed(1)}%`;
}
