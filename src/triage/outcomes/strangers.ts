import { networkOf } from '../../net/address.js';
import { isPrivateAddress } from '../../net/address-owner.js';
import { type Fact, fact } from '../site/facts.js';
import type { FactCounts, Facts } from '../site/history.js';
import { hasPassed, isFormRedirect } from '../site/login-attempts.js';
import type { Source } from '../site/sources.js';
import {
  type DayTraffic,
  isAttack,
  isFileWrite,
  isSuccess,
  isWrite,
  type Request,
  seeksSecret,
} from '../site/traffic.js';
import { asksForDump, type Conduct, hasOwnAnswer, type Manner, mannerOf } from './conduct.js';

/* Tells the site's own people from strangers. Its own are those who have been let in before, and behaved. */

/** A script that does the same on this many days, earlier or later, is a job that somebody set up. */
export const DAYS_OF_A_ROUTINE = 3;
/** A user who is refused this often before getting in was searching for the way. */
const REFUSALS_OF_A_SEARCH = 3;

/** Joomla's whole administration has the path of its login. */
export function isLoginPage({ traits: { login }, isOtherAction }: Request): boolean {
  return login !== undefined && !(login.kind === 'joomla' && isOtherAction);
}

/** Whether a request was served a page of the administration, or had a write there accepted. */
export function isAdmitted(request: Request, facts: Facts): boolean {
  const { traits, status } = request;
  if (traits.topic !== 'administration' || (isLoginPage(request) && !traits.login?.isVague)) return false;
  if (traits.probe?.family.neverLinked && !isWrite(request)) return false;
  return status === 201 || (status === 204 && isWrite(request)) || hasOwnAnswer(request, facts);
}

/** Whether a request made, changed or removed a file. A page that ignores the method answers 200, so that is no sign. */
export function wroteFile({ method, status, traits }: Request): boolean {
  return isFileWrite(method) && (status === 201 || status === 204) && (traits.isFile || traits.role === 'asset');
}

function isPrivileged(request: Request, facts: Facts): boolean {
  const { topic } = request.traits;
  const isPrivate = topic === 'dump' || topic === 'records' || asksForDump(request);
  return isAdmitted(request, facts) || wroteFile(request) || (isPrivate && hasOwnAnswer(request, facts));
}

/** A home's address changes, but mostly within its network. */
function placeOf({ client: { address } }: Source): Fact {
  return fact('insider at', networkOf(address) ?? address);
}

function agentOf({ actor, traits }: Request, manner: Manner): Fact {
  return fact('insider with', actor.agent, manner === 'tool' ? traits.section : 0);
}

export function learnInsiders(source: Source, day: number, traffic: DayTraffic, facts: FactCounts): void {
  const steps = source.steps.filter(({ isToday }) => isToday);
  for (const { traits, status, path } of steps)
    if (traits.topic === 'administration' && (status === 401 || status === 403 || isFormRedirect(status)))
      facts.addOnce(fact('guarded', path));
  const privileged = steps.filter((request) => isPrivileged(request, facts));
  if (privileged.length === 0) return;
  const login = source.attempts.find(({ outcome }) => outcome === 'passed')?.request;
  const isAttacker = steps.some((request) => isAttack(request) || (seeksSecret(request) && !isSuccess(request.status)));
  let isInsider = false;
  for (const request of privileged) {
    const { actor, traits } = request;
    if (traits.topic === 'records' && actor.kind === 'crawler') facts.addOnce(fact('public records', traits.section));
    if (traits.topic === 'administration' && actor.kind === 'crawler' && !isWrite(request))
      facts.addOnce(fact('crawled', request.path));
    const manner = mannerOf(actor, traffic);
    if (manner !== 'browser' && login && isAdmitted(request, facts)) facts.addOnce(fact('entered bare on', day));
    if (manner === 'posing' || (isAttacker && manner !== 'browser')) continue;
    if (login && request.time >= login.time && isAdmitted(request, facts)) facts.addOnce(fact('guarded', request.path));
    isInsider = true;
    facts.addOnce(agentOf(request, manner));
    if (traits.topic === 'administration' && manner !== 'tool') facts.addOnce(fact('insider'));
    if (wroteFile(request) && request.user === undefined) facts.add(fact('anonymous write'));
  }
  if (isInsider && !source.isShared) facts.addOnce(placeOf(source));
}

/** Whether the sender of a request is none of the site's own people or jobs. */
export function isStranger(request: Request, conduct: Conduct): boolean {
  const { actor } = request;
  const { history, traffic, isShared, client } = conduct;
  if (actor.kind === 'cms-client' || (!isShared && isPrivateAddress(client.address))) return false;
  const manner = mannerOf(actor, traffic);
  const agent = agentOf(request, manner);
  const marks = [...(isShared ? [] : [placeOf(conduct)]), ...(manner === 'posing' ? [] : [agent])];
  const isKnown = (mark: Fact): boolean =>
    history.hadEarlier(mark) || (manner === 'tool' && history.atLeast(DAYS_OF_A_ROUTINE, mark));
  // Jobs run from ever new addresses in a cloud, and laptops travel. But an attacker may have the owner's agent.
  return !marks.some((mark) => isKnown(mark) && (mark !== agent || conduct.hostile.size === 0 || manner === 'browser'));
}

/** Whether a source is in a private network, or in one that has done what only the site's own people do, on an earlier day. */
export function isAtKnownPlace(conduct: Conduct): boolean {
  const { isShared, client, history } = conduct;
  return !isShared && (isPrivateAddress(client.address) || history.hadEarlier(placeOf(conduct)));
}

/** Whether a source had sent an attack, or searched in vain for a way in, before it sent this request. */
export function cameByForce(request: Request, { hostile, traffic }: Conduct): boolean {
  // An owner's browser may send what looks like an attack, with a link from elsewhere or a search for code.
  const countsAttacks = mannerOf(request.actor, traffic) !== 'browser';
  let refusals = 0;
  for (const earlier of hostile) {
    if (earlier.time > request.time || earlier === request) continue;
    if (countsAttacks && isAttack(earlier) && !earlier.hasReferer) return true;
    if ((!isSuccess(earlier.status) || earlier.traits.login) && ++refusals >= REFUSALS_OF_A_SEARCH) return true;
  }
  return false;
}

/**
 * Whether a stranger's request cannot be taken for the owner's from a new place: its sender used force, or poses as a
 * browser, or is a tool that the log has not seen in all its earlier days, or logs in just after a script has guessed right.
 */
export function isOutOfPlace(request: Request, conduct: Conduct, hasHistory: boolean): boolean {
  const manner = mannerOf(request.actor, conduct.traffic);
  const followsGuess =
    manner !== 'browser' &&
    hasPassed(conduct.attempts) &&
    [0, 1].some((back) => conduct.history.has(fact('guessed on', conduct.history.day - back)));
  const isOdd =
    followsGuess || manner === 'posing' || (manner === 'tool' && hasHistory) || cameByForce(request, conduct);
  return isOdd && isStranger(request, conduct);
}
