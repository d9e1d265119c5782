/**
 * What a user agent claims to be. The claim is easy to forge, so it only excuses requests that are weak evidence
 * anyway.
 */
export const AGENT_KINDS = ['crawler', 'cms-client', 'tool', 'browser', 'other'] as const;
export type AgentKind = (typeof AGENT_KINDS)[number];

const CRAWLER =
  /bot\b|bot[/_-]|crawl|spider|slurp|archiv|feed|rss|fetcher|preview|monitor|uptime|pingdom|link ?(?:check|sleuth|valid)|validator|externalhit|externalagent|google|yandex|bing|prometheus|kube-probe|health|zabbix|nagios|check_http|microsoft office|outlook|msrpc|activesync|exchange|webdav|\+https?:/i;
/** WordPress calling itself, and the apps and services that post through its XML-RPC. */
const CMS_CLIENT = /^wordpress|jetpack|wp-(?:iphone|android|desktop|windowsphone)|live writer|marsedit|ifttt|zapier/i;

/** The default agents of scripts and HTTP libraries. */
const TOOL = /^(?:python|go-http|curl|wget|libwww|lwp|fasthttp|grequests|mozilla\/[45]\.0(?: \(compatible\))?$)/i;

const BROWSER = /^mozilla\/[45]\.0 \(.*(?:gecko|msie|trident)/i;

const KINDS = [
  ['cms-client', CMS_CLIENT],
  ['crawler', CRAWLER],
  ['tool', TOOL],
  ['browser', BROWSER],
] as const;

export function agentKind(agent: string): AgentKind {
  const start = agent.slice(0, 400);
  return KINDS.find(([, pattern]) => pattern.test(start))?.[0] ?? 'other';
}
