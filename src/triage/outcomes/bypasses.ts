import { hasPassed } from '../site/login-attempts.js';
import { isAttack, isSuccess, isWrite, type Request } from '../site/traffic.js';
import { type Conduct, hasOwnAnswer, hasScript, isScripted } from './conduct.js';

/* Finds the request that was refused as it stood, and got through once it was spelled in another way. */

/** A program that is asked to log in adds its key. That is no trick. */
const CREDENTIAL = /key|token|auth|sig|secret|pass|nonce|sid|session/i;
/** Whoever tries a door has it open within so many refusals. A scan has thousands. */
const MOST_REFUSALS = 200;

/** Tricks put something in front of a path or between its words, and leave its last words as they are. */
function doorOf({ pathText }: Request): string {
  return (
    pathText
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.slice(-2)
      .join('/') ?? ''
  );
}

/** A firewall refuses attacks and scans with 403 too, so that counts only where there is something to guard. */
function isDoorShut(request: Request): boolean {
  const { status, traits } = request;
  if (traits.login || traits.role !== 'page' || isAttack(request)) return false;
  return status === 401 || (status === 403 && (isWrite(request) || traits.topic === 'administration'));
}

function isTrick(request: Request, refused: Request): boolean {
  if (request.time < refused.time || request.method !== refused.method) return false;
  if (request.path !== refused.path) return isAttack(request) || /;|\/\/|\/\.\/|%/.test(request.pathText);
  return isWrite(request) && !refused.hasQuery && request.hasQuery && !CREDENTIAL.test(request.queryText);
}

export function bypasses(conduct: Conduct): Request[] {
  const { requests, steps, attempts, history, traffic } = conduct;
  const refused = hasScript(conduct) ? requests.filter(isDoorShut) : [];
  if (refused.length === 0 || refused.length > MOST_REFUSALS || hasPassed(attempts)) return [];
  const doors = new Map(refused.toReversed().map((request) => [doorOf(request), request]));
  const through = steps.filter((step) => isSuccess(step.status) && doors.has(doorOf(step)));
  const isBypass = (step: Request): boolean =>
    isTrick(step, doors.get(doorOf(step)) as Request) &&
    isScripted(step, traffic) &&
    step.user === undefined &&
    hasOwnAnswer(step, history);
  // A client that gets the plain path too has logged in, in a way that the log does not show.
  const isLetIn = through.some((step) =>
    refused.some(
      (each) =>
        each.path === step.path &&
        each.method === step.method &&
        each.time <= step.time &&
        each.queryText === step.queryText,
    ),
  );
  return isLetIn ? [] : through.filter(isBypass);
}
