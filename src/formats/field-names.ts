/*
 * Guesses what a field is from its name: a JSON key, the key of a `key=value` pair, or a column's title. Sites make
 * names up, so a name is split into words and recognised by its last words. `httpRequest.remoteIp`, `remote-ip` and
 * `REMOTE_IP` all mean the client. A name is only a hint, which inference checks against the values.
 */

/** The names for each role, without separators. The most reliable names come first. */
const NAMES = {
  time:
    'msec timeiso8601 timelocal time timestamp ts datetime starttime start startutc timeutc timegenerated eventtime ' +
    'localtime accesstime requestedat date t when createdat',
  client:
    'remoteaddr client clientip remoteip remoteaddress remotehost clientaddr clientaddress ip srcip remote sourceip ' +
    'sourceaddress userip cip cliip ipaddress ipaddr addr address src source clienthost downstreamremoteaddress peer ' +
    'peerip peeraddress callerip calleripaddress visitorip from origh',
  'client header': 'cfconnectingip trueclientip realip realclientip clientrealip fastlyclientip',
  forwarded:
    'forwardedfor xff xforwardedfor proxyaddxforwardedfor fwd forwarded xforward forward forwardfor fwdfor forwardedforaddr',
  user: 'remoteuser user username authuser',
  host: 'hostheader host vhost servername authority domain virtualhost domainname site serverhost hostname serveraddress sni server',
  target:
    'requestline request requesturi target url originaluri fullurl fullpath xenvoyoriginpath urlfull urloriginal ' +
    'path uri uripath urlpath uristem pathname req requesturl resource endpoint',
  query: 'query args querystring uriquery urlquery qs querystr uriargs uriparam uriparams urlparams queryparams',
  method: 'method verb',
  protocol: 'serverprotocol protocol proto protocolversion httpversion version',
  status: 'status statuscode responsecode httpcode code returncode retcode resultcode sc st',
  bytes:
    'bodybytessent bytes bytessent bodybytes bodysize bodysent bodylength sentbytes bytesout outbytes byteswritten ' +
    'size sizebytes bytesent sendbytes length len sent written totalbytes contentsize contentlength out',
  duration:
    'requesttime reqtime rt duration latency elapsed elapsedtime took timetaken responsetime resptime restime totaltime ' +
    'processingtime totalduration timetoresponse timeused usedtime service servetime timetoserve timespent cost costtime dur',
  referer: 'referer referrer ref refer',
  agent: 'useragent agent ua useragentoriginal useragentstring browser',
  level: 'level severity loglevel lvl levelname',
} as const;

export type Role = keyof typeof NAMES;

export interface NameHint {
  readonly role: Role;
  /** The name's place in its role's list. A lower rank is more reliable. */
  readonly rank: number;
  /** For a duration whose name ends in its unit: `s`, `ms`, `us` or `ns`. */
  readonly unit?: string;
}

const HINTS = new Map(
  Object.entries(NAMES).flatMap(([role, names]) =>
    names.split(' ').map((name, rank) => [name, { role: role as Role, rank }] as const),
  ),
);

/** Words that may come before a name within one key without changing what it means. */
const NEUTRAL =
  /^(?:http|x|request|req|response|resp|res|rsp|client|nginx|apache|cs|sc|c|headers?|log|access|edge|downstream|original|full|raw|in)$/;

/** Words which show that a field describes something else than the request, such as an upstream or a collector. */
const OTHER_PARTY =
  /^(?:upstream\w*|ups?|backend|be|origin|server|s|local|dest|dst|destination|target|lb|cache|ssl|tls|geo|geoip|kubernetes|k8s|docker|container|service|route|consumer|pod|node|beat|agent|file|labels|process|error|err|exception|db|sql|grpc|waf|redirect|location|receive|end|expires|modified|body|params|query|cookies?)$/;

const UNITS: readonly (readonly [RegExp, string])[] = [
  [/^(?:ms|msecs?|millis|milliseconds?)$/, 'ms'],
  [/^(?:us|usecs?|micros?|microseconds?|\xc2\xb5s)$/, 'us'],
  [/^(?:ns|nsecs?|nanos?|nanoseconds?)$/, 'ns'],
  [/^(?:s|secs?|seconds?)$/, 's'],
];

export function unitOf(word: string): string | undefined {
  return UNITS.find(([pattern]) => pattern.test(word))?.[1];
}

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+/g) ?? []).map((word) => word.toLowerCase());
}

export function namesOtherParty(name: string): boolean {
  return wordsOf(name).some((word, i) => word === 'proxy' || (OTHER_PARTY.test(word) && (word !== 's' || i === 0)));
}

/** Whether an unlisted name mentions both a size and sending, as `txBytes` and `response_body_len` do. */
export function isSentSize(name: string): boolean {
  const has = (pattern: RegExp): boolean => wordsOf(name).some((word) => pattern.test(word));
  const isOther = has(/^(?:request|req|rx|in|received|headers?|upstream|backend|origin|server|cache|time)$/);
  return (
    !isOther &&
    (has(/^tx$/) || (has(/^(?:b|bytes?|size|len|length)$/) && has(/^(?:out|sent|written|response|resp|res|egress)$/)))
  );
}

/** Whether the last word that names a direction is one of `words`. */
function lastDirectionIs(all: readonly string[], words: RegExp): boolean {
  return words.test(all.findLast((word) => /^(?:request|req|cs|in|response|resp|res|sc|sent|out)$/.test(word)) ?? '');
}

function hintOfWords(outer: readonly string[], own: readonly string[]): NameHint | undefined {
  const all = [...outer, ...own];
  for (let from = 0; from < all.length; from++) {
    const hint = HINTS.get(all.slice(from).join(''));
    if (!hint) continue;
    const before = all.slice(0, from);
    if (before.some((word, i) => (i < outer.length ? OTHER_PARTY.test(word) : !NEUTRAL.test(word)))) return undefined;
    if (hint.role === 'bytes' && lastDirectionIs(all, /^(?:request|req|cs|in)$/)) return undefined;
    const isOfRequest = !['bytes', 'status', 'duration', 'time'].includes(hint.role);
    return isOfRequest && lastDirectionIs(all, /^(?:response|resp|res|sc|sent)$/)
      ? undefined
      : { role: hint.role, rank: hint.rank + outer.length / 100 };
  }
  return undefined;
}

/** Returns the role that a name suggests. Dots in the name stand for nesting. */
export function nameHintOf(name: string): NameHint | undefined {
  const dot = name.lastIndexOf('.');
  const [outer, own] = [name.slice(0, dot + 1), name.slice(dot + 1)].map(wordsOf);
  const unit = unitOf(own.at(-1) ?? '');
  if (unit && own.length > 1) {
    const timed = hintOfWords(outer, own.slice(0, own.at(-2) === 'in' ? -2 : -1));
    if (timed?.role === 'duration') return { ...timed, unit };
    if (timed?.role === 'time') return { ...timed, unit };
  }
  return hintOfWords(outer, own);
}
