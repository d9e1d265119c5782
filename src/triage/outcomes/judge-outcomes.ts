import type { OutcomeRuleId } from '../rules/outcomes.js';
import type { FactCounts } from '../site/history.js';
import type { Source } from '../site/sources.js';
import type { DayTraffic, Request } from '../site/traffic.js';
import { credentialsUsed, learnLuck, loginSuccesses } from './break-ins.js';
import { bulkTaken, learnWalks } from './bulk.js';
import { bypasses } from './bypasses.js';
import type { Conduct } from './conduct.js';
import { exposedFiles, secretsUsed } from './exposure.js';
import { answeredPayloads, obeyedDelays } from './injections.js';
import { learnNewPaths, newPages, newScripts } from './new-paths.js';
import { filesWritten, strangerInside } from './owner-acts.js';
import { payloadsByPoint } from './payloads.js';
import { learnInsiders } from './strangers.js';

/*
 * Start here to read this folder. The site rules say what a client attempted. These rules say what it got, by how the
 * site answers everyone else. A client needs no other finding to have one of these.
 */

export function learnOutcomes(source: Source, day: number, traffic: DayTraffic, facts: FactCounts): void {
  learnInsiders(source, day, traffic, facts);
  learnLuck(source, day, traffic, facts);
  learnNewPaths(source, day, facts);
  learnWalks(source, day, facts);
}

/** The requests that show an attack to have worked, each with the first rule that says so. */
export function judgeOutcomes(conduct: Conduct): Map<Request, OutcomeRuleId> {
  const evidence = new Map<Request, OutcomeRuleId>();
  if (conduct.steps.every(({ status }) => status >= 400 && status < 500)) return evidence;
  const add = (rule: OutcomeRuleId, requests: readonly Request[]): void => {
    for (const request of requests) if (!evidence.has(request)) evidence.set(request, rule);
  };
  add('exposed-file', exposedFiles(conduct));
  for (const payloads of payloadsByPoint(conduct.steps)) {
    add('delay-obeyed', obeyedDelays(payloads, conduct));
    for (const { request, effect } of answeredPayloads(payloads, conduct))
      add(effect === 'reads' ? 'exposed-file' : 'injection-answered', [request]);
  }
  add('login-success', loginSuccesses(conduct));
  add('stranger-inside', strangerInside(conduct));
  add('door-bypassed', bypasses(conduct));
  add('file-written', filesWritten(conduct));
  add('bulk-taken', bulkTaken(conduct));
  add('new-script', newScripts(conduct));
  add('new-pages', newPages(conduct));
  add('secret-used', secretsUsed(conduct, new Set(evidence.keys())));
  add('secret-used', credentialsUsed(conduct));
  return evidence;
}
