import { createRequire } from 'node:module';
import { precompiled } from '../text/precompiled.js';
import { isBot, LONGEST_AGENT } from './is-bot.js';

interface KindRule {
  /** Its tag in the crawler-user-agents list. */
  readonly tag?: string;
  /** Bots that the list lacks, or puts under another tag. These are tried first. */
  readonly known?: RegExp;
  /** Words that suggest this kind, for a bot that is in no list. */
  readonly hint?: RegExp;
}

/** A bot gets the first kind that fits. HTTP libraries come late, because other bots name the library they use. */
const KINDS = {
  scanner: {
    tag: 'scanner',
    known:
      /sqlmap|nikto|nuclei|masscan|wpscan|gobuster|dirbuster|feroxbuster|fuzz faster|wfuzz|nessus|openvas|acunetix|censys|expanse|l9explore|l9tcpid|leakix|zmeu/i,
    hint: /scan/i,
  },
  'ai-crawler': { tag: 'ai-crawler', known: /Amazonbot|Applebot-Extended|Diffbot/i },
  'feed-reader': { tag: 'feed-reader', known: /UniversalFeedParser|Liferea|NetNewsWire/i, hint: /feed|\brss|podcast/i },
  advertising: { tag: 'advertising' },
  'link-preview': { tag: 'social-preview', hint: /preview|unfurl/i },
  monitor: {
    tag: 'monitoring',
    known: /kube-probe|ELB-HealthChecker|GoogleHC|Prometheus|Blackbox.Exporter|Uptime-Kuma/i,
    hint: /monitor|uptime|health.?check/i,
  },
  'search-engine': { tag: 'search-engine', known: /Sogou|Googlebot|Mail\.RU_Bot/i },
  seo: { tag: 'seo', hint: /\bseo|backlink/i },
  archiver: { tag: 'archiver' },
  research: { tag: 'academic' },
  'headless-browser': { tag: 'browser-automation', known: /HtmlUnit|jsdom|HappyDOM|wkhtmlto|SlimerJS/i },
  'http-library': {
    tag: 'http-library',
    known:
      /^(?:curl|libcurl|PycURL|Java|Ruby|Faraday|GuzzleHttp|PHP|node|undici|got|Deno|Bun|Dart|reqwest|Python|PostmanRuntime|insomnia|HTTPie|RestSharp|LWP|curb|GRequests|HTTP_Request2)\b|Indy Library|libfetch|\b(?:Siege|ApacheBench)\b/i,
  },
  // WordPress calls its own site, and sends pingbacks.
  other: { known: /^WordPress\// },
} as const satisfies Record<string, KindRule>;

export type BotKind = keyof typeof KINDS;
export const BOT_KINDS = Object.keys(KINDS) as BotKind[];

let patterns: (KindRule & { readonly name: BotKind; readonly listed: RegExp | undefined })[] | undefined;

/** The list is loaded by the first report that needs it. */
function loadPatterns(): NonNullable<typeof patterns> {
  const list: readonly { pattern: string; tags?: string[] }[] = createRequire(import.meta.url)('crawler-user-agents');
  return Object.entries<KindRule>(KINDS).map(([name, kind]) => {
    const sources = list.filter(({ tags }) => kind.tag && tags?.includes(kind.tag)).map(({ pattern }) => pattern);
    return { ...kind, name: name as BotKind, listed: kind.tag ? new RegExp(sources.join('|'), 'i') : undefined };
  });
}

/** The purpose that a bot's agent claims, or undefined for a browser. Anybody can send any agent. */
export function botKindOf(agent: string): BotKind | undefined {
  if (!isBot(agent)) return undefined;
  patterns ??= loadPatterns();
  const text = agent.slice(0, LONGEST_AGENT);
  const kind =
    patterns.find(({ known }) => known?.test(text)) ??
    patterns.find(({ listed }) => listed && precompiled(listed).test(text)) ??
    patterns.find(({ hint }) => hint?.test(text));
  return kind?.name ?? 'other';
}
