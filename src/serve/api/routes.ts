import { about } from './about.js';
import { audience, history } from './audience.js';
import { changes } from './changes.js';
import { measures, top, totals } from './counts.js';
import { filters } from './filters.js';
import { request, requests } from './requests.js';
import { revision } from './revision.js';
import type { Envelope, Route } from './route.js';
import { timeline } from './timeline.js';
import { blockList, campaign, findings, investigate, suspicious, triage } from './triage.js';

/** The HTTP API: each is `GET /api/NAME`, and has a row in docs/explorer.md. */
export const ROUTES = {
  about,
  revision,
  filters,
  totals,
  measures,
  audience,
  history,
  timeline,
  top,
  requests,
  request,
  changes,
  suspicious,
  triage,
  findings,
  campaign,
  investigate,
  'block-list': blockList,
} as const;

export type RouteName = keyof typeof ROUTES;

export type AnswerOf<Name extends RouteName> = ((typeof ROUTES)[Name] extends Route<infer Answer> ? Answer : never) &
  Envelope;
