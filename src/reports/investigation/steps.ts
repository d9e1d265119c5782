import { LRUCache } from 'lru-cache';
import type { Zone } from '../../time/zone.js';
import { soughtBy } from '../../triage/probes/probe.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { BREACH_RULES } from '../../triage/rules/outcomes.js';
import type { Severity } from '../../triage/rules/rule.js';
import type { Keyed } from '../requests/one-request.js';
import type { JudgedRequest } from './judged-requests.js';
import { ROLES, type Role, roleOf } from './roles.js';
import { type Omission, StepChoice } from './step-choice.js';

/** One request, or a client's requests in a row that were ordinary or repeated the first. */
export interface Step extends Keyed {
  /** The key, time, host, method, target, status and size are those of the first request. */
  readonly time: string;
  readonly client: string | null;
  readonly host: string | null;
  readonly method: string | null;
  readonly target: string | null;
  readonly status: number | null;
  readonly bytes: number | null;
  requests: number;
  last_time: string;
  total_bytes: number;
  readonly role: Role;
  /** The first few other pages that a run of ordinary requests asked for. */
  readonly other_paths: string[];
  /** Null if no rule found anything. */
  readonly severity: Severity | null;
  readonly rules: string[];
  /** The agent or referer, if a rule matched there. */
  readonly header: string | null;
  readonly sought: string | null;
  /** It got a 2xx that was neither the site's usual answer to anything nor a failed login. */
  readonly unusual_2xx: boolean;
  readonly may_have_worked: boolean;
  /** Why it is evidence: the summaries of its rules. Null for other steps. */
  readonly reason: string | null;
}

export interface Steps {
  readonly steps: Step[];
  /** Whatever the limit. */
  readonly total_steps: number;
  /** The steps that the limit left out, by role. */
  readonly omitted: Omission<Step>[];
  /** Requests by role, whatever the limit. */
  readonly roles: Partial<Record<Role, number>>;
}

/** A stored request, as the search for its original line needs it. */
export type LinePlace = readonly [id: number, line: number];

/** After a longer pause a client has come back, and that is a step of its own. */
export const LONGEST_PAUSE_MS = 30 * 60_000;
/** One page differs by about this share from one answer to the next, through its tokens and its compression. */
export const SIZE_TOLERANCE = 0.02;
/** As many as fit in a line or two. */
export const MOST_OTHER_PATHS = 5;
/** Enough original lines of one step to show a short run of guesses whole. */
export const MOST_LINES_OF_STEP = 10;
/** With more clients than this at work at once, the step of the one that has been quiet longest ends. */
export const MOST_OPEN_STEPS = 5000;

/** A client's latest step. */
interface Run {
  readonly step: Step;
  readonly first: JudgedRequest;
  readonly places: LinePlace[];
  lastMs: number;
}

/** 2 for a page that was served or had not changed, 3 for a redirect, and so on. */
function outcomeOf({ status }: JudgedRequest): number {
  return status === 304 ? 2 : Math.floor((status ?? 0) / 100);
}

function repeats(first: JudgedRequest, next: JudgedRequest): boolean {
  const [size, nextSize] = [first.bytes ?? 0, next.bytes ?? 0];
  return (
    (['host', 'method', 'target', 'header', 'status', 'isUnusual'] as const).every((key) => first[key] === next[key]) &&
    first.rules.join() === next.rules.join() &&
    Math.abs(nextSize - size) <= size * SIZE_TOLERANCE
  );
}

function continues({ step, first, lastMs }: Run, next: JudgedRequest, role: Role): boolean {
  if (role !== step.role || role === 'evidence' || next.timeMs - lastMs > LONGEST_PAUSE_MS) return false;
  return role === 'ordinary' ? first.host === next.host && outcomeOf(first) === outcomeOf(next) : repeats(first, next);
}

function extend(run: Run, { timeMs, bytes, path, isStatic }: JudgedRequest, zone: Zone): void {
  const { step, first } = run;
  if (timeMs !== run.lastMs) step.last_time = zone.iso(timeMs);
  run.lastMs = timeMs;
  step.requests++;
  step.total_bytes += bytes ?? 0;
  const isOtherPage = path !== null && path !== first.path && !isStatic && !step.other_paths.includes(path);
  if (isOtherPage && step.other_paths.length < MOST_OTHER_PATHS) step.other_paths.push(path);
}

function stepOf(request: JudgedRequest, role: Role, zone: Zone, { all }: RuleSet): Step {
  const { client, host, method, target, status, bytes, severity, rules, header } = request;
  const time = zone.iso(request.timeMs);
  const isEvidence = role === 'evidence';
  const reasons = isEvidence ? all.filter(({ id }) => rules.includes(id) && BREACH_RULES.includes(id)) : [];
  return {
    time,
    client,
    host,
    method,
    target,
    status,
    bytes,
    requests: 1,
    last_time: time,
    total_bytes: bytes ?? 0,
    role,
    other_paths: [],
    severity,
    rules,
    header,
    sought: (severity && soughtBy(request.path ?? '', request.query)) ?? null,
    unusual_2xx: request.isUnusual,
    may_have_worked: isEvidence,
    reason: reasons.map(({ summary }) => summary).join(' ') || null,
  };
}

/**
 * Folds requests into steps, and keeps the `limit` most telling. Each client has its own run, so clients that work at
 * the same time do not cut each other's steps. `places` has the first requests of each step that is kept.
 */
export async function foldedSteps(
  batches: AsyncIterable<readonly JudgedRequest[]>,
  { zone, rules, limit, keys }: { zone: Zone; rules: RuleSet; limit: number | undefined; keys?: boolean },
): Promise<Steps & { places: LinePlace[] }> {
  const choice = new StepChoice<Step>(limit || Infinity);
  const runs = new LRUCache<string, Run>({ max: MOST_OPEN_STEPS });
  const places = new WeakMap<Step, LinePlace[]>();
  const start = (first: JudgedRequest, role: Role): Run => {
    const step = { ...stepOf(first, role, zone, rules), ...(keys && { key: first.key }) };
    const run = { step, first, places: [], lastMs: first.timeMs };
    const { method, status, isUnusual } = first;
    choice.offer(
      run.step,
      [method, status, first.rules, isUnusual, run.step.sought, ROLES[role].novelty(first)].join(),
    );
    runs.set(first.client ?? '', run);
    if (first.id !== null) places.set(run.step, run.places);
    return run;
  };
  for await (const batch of batches) {
    for (const request of batch) {
      const role = roleOf(request);
      let run = runs.get(request.client ?? '');
      if (run && continues(run, request, role)) extend(run, request, zone);
      else run = start(request, role);
      if (request.id !== null && run.places.length < MOST_LINES_OF_STEP) run.places.push([request.id, request.line]);
      choice.count(role, request.bytes ?? 0);
    }
  }
  const { steps, omitted } = choice.finish();
  return {
    steps,
    total_steps: choice.total,
    omitted,
    roles: choice.requestsByRole(),
    places: steps.flatMap((step) => places.get(step) ?? []),
  };
}
