import { BREACH_RULES } from '../../triage/rules/outcomes.js';
import { LARGE_ANSWER } from '../../triage/site/notable.js';
import { foldIdentifiers } from '../../url/route.js';
import type { JudgedRequest } from './judged-requests.js';

/* What a request is to a story. Its role decides what it may be folded with, and its claim on a limited story. */

const READING_METHODS: readonly (string | null)[] = ['GET', 'HEAD', 'OPTIONS', null];

interface RoleDefinition {
  holds(request: JudgedRequest): boolean;
  /**
   * Its claim on a limited story, against 1 for ordinary requests. At 500, twenty steps of one kind come before the
   * second ordinary step, so a session at a shell is told whole.
   */
  readonly weight: number;
  /** Besides method, status and findings, what makes one of its steps tell something that another does not. */
  novelty(request: JudgedRequest): string;
}

/** A redirect or a server error is no refusal: the application may have done what was asked before it sent either. */
function isRefused({ status }: JudgedRequest): boolean {
  return status !== null && status >= 400 && status < 500;
}

function isWrite({ method }: JudgedRequest): boolean {
  return !READING_METHODS.includes(method);
}

/** Sizes are of one class until they double. */
function sizeClass({ bytes }: JudgedRequest): string {
  return String(Math.floor(Math.log2(bytes ?? 0)));
}

function routeAndSize(request: JudgedRequest): string {
  return `${sizeClass(request)} ${request.host} ${foldIdentifiers(request.path ?? '')}`;
}

/** The first role that holds is the request's. */
export const ROLES = {
  evidence: {
    holds: ({ rules }) => rules.some((rule) => BREACH_RULES.includes(rule)),
    weight: 1000,
    novelty: routeAndSize,
  },
  large: { holds: ({ bytes }) => (bytes ?? 0) >= LARGE_ANSWER, weight: 500, novelty: sizeClass },
  write: { holds: (request) => isWrite(request) && !isRefused(request), weight: 500, novelty: routeAndSize },
  payload: {
    holds: (request) =>
      request.severity !== null &&
      !isRefused(request) &&
      (request.isUnusual || Boolean(request.query) || request.header !== null),
    weight: 500,
    novelty: routeAndSize,
  },
  // No rule knows every payload, so any query that a page answered may be one.
  query: {
    holds: (request) => Boolean(request.query) && !request.isStatic && !isRefused(request),
    weight: 100,
    novelty: routeAndSize,
  },
  refused_write: { holds: isWrite, weight: 4, novelty: () => '' },
  probe: { holds: ({ severity }) => severity !== null, weight: 2, novelty: () => '' },
  ordinary: { holds: () => true, weight: 1, novelty: () => '' },
} as const satisfies Record<string, RoleDefinition>;

export type Role = keyof typeof ROLES;
export const ROLE_NAMES = Object.keys(ROLES) as Role[];

export function roleOf(request: JudgedRequest): Role {
  return ROLE_NAMES.find((name) => ROLES[name].holds(request)) ?? 'ordinary';
}
