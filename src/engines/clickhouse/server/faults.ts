import { errorCode, errorMessage, LogsieveError } from '../../../errors.js';

/*
 * Classifies errors from the server, from a proxy or from the network: whether to retry, and what the user should do.
 */

/** A response that is not a result: an HTTP error, or an exception in place of rows. */
export class BadAnswer extends Error {
  readonly status: number;

  constructor(text: string, status = 200) {
    super(text);
    this.status = status;
  }
}

/** How to recognise one cause. `codes` are the numbers in ClickHouse's ErrorCodes.cpp. */
type Cause = {
  readonly codes?: readonly number[];
  readonly text?: RegExp;
  readonly statuses?: readonly number[];
  readonly network?: RegExp;
  /** The fault may go away by itself, so the request is retried. */
  readonly transient?: true;
  readonly says: string;
};

const CAUSES = {
  login: {
    codes: [192, 193, 194, 195, 516],
    statuses: [401, 403, 407],
    says: 'refused the login. Set LOGSIEVE_CLICKHOUSE_USER and LOGSIEVE_CLICKHOUSE_PASSWORD',
  },
  rights: {
    codes: [164, 291, 392, 497],
    says: 'does not let this account do that. Use another, or grant it the right',
  },
  missing: { codes: [60, 81], says: 'lacks a table or database. If nothing was pushed yet, run "logsieve push" first' },
  partitions: {
    codes: [252],
    text: /Too many partitions/,
    says: 'takes too few months in one insert. Raise max_partitions_per_insert_block',
  },
  memory: { codes: [241], says: 'ran out of memory. Ask for less at once, or raise max_memory_usage' },
  limit: { codes: [158, 159, 160, 191, 201, 307, 396], says: 'stopped at a limit. Ask for less, or raise the limit' },
  busy: { codes: [202, 252], transient: true, says: 'is too busy. Try again later; nothing is lost' },
  shard: {
    codes: [3, 32, 209, 210, 279],
    transient: true,
    says: 'cannot reach one of its shards. Start it and try again; nothing is lost',
  },
  replica: {
    codes: [369, 395],
    transient: true,
    says: 'has a replica that lags, has lost its coordinator or has no replicated table, so requests could be missing. Look at system.replicas on each server, and try again',
  },
  coordinator: {
    codes: [225, 242, 285, 286, 319, 999],
    transient: true,
    says: 'has a replica that cannot reach ZooKeeper, Keeper or its quorum. Try again when it can; nothing is lost',
  },
  size: {
    statuses: [413, 414, 431],
    says: 'is behind a proxy that refused the request as too large. Raise its limit, which in nginx is client_max_body_size',
  },
  gateway: {
    statuses: [408, 429, 502, 503, 504],
    transient: true,
    says: 'is not answering the proxy in front of it. Check that the server is running; nothing is lost',
  },
  name: {
    network: /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    says: 'has a certificate for another name. Use that name in the URL',
  },
  expiry: {
    network: /^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/,
    says: "has a certificate that is not valid today. Renew it, or check this machine's clock",
  },
  trust: {
    network: /CERT|^UNABLE_TO_VERIFY|^INVALID_(?:CA|PURPOSE)$/,
    says: "has a certificate that is not trusted. If a private CA signed it, set NODE_EXTRA_CA_CERTS to that CA's PEM file",
  },
  protocol: {
    network: /^(?:EPROTO$|ERR_SSL_|HPE_)/,
    says: "does not speak the URL's protocol. Check the port, and whether it takes http or https",
  },
  host: { network: /^ENOTFOUND$/, says: 'cannot be reached, because its name is unknown. Check the URL' },
  reset: {
    network: /^(?:ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/,
    transient: true,
    says: 'cannot be reached to the end of an answer: the connection broke off. Try again; nothing is lost',
  },
  down: {
    network: /^(?:E[A-Z_]+|Timeout error\.)$/,
    transient: true,
    says: 'cannot be reached. Check the URL and that the server is running; nothing is lost',
  },
  refused: { says: 'refused the request' },
  stranger: { says: "did not give a whole ClickHouse answer. Check that the URL names the server's HTTP port" },
} as const satisfies Record<string, Cause>;

export type CauseName = keyof typeof CAUSES;

export class ClickHouseFault extends LogsieveError {
  readonly kind: CauseName;
  readonly isTransient: boolean;

  constructor(kind: CauseName, message: string) {
    super(message);
    this.kind = kind;
    const cause: Cause = CAUSES[kind];
    this.isTransient = cause.transient ?? false;
  }
}

/** An exception from the server is classified by its code, whatever the HTTP status. */
function causeOf(error: unknown, sql: string): CauseName {
  const text = errorMessage(error);
  const answer = error instanceof BadAnswer ? error : undefined;
  const code = answer && /Code: (\d+)[.,] /.exec(text)?.[1];
  // ClickHouse 18.16 does not say which `throwIf` fired: our check of the replicas, or one in the user's SQL.
  if (code === '395' && /throwIf/i.test(sql) && !sql.includes('system.replicas')) return 'refused';
  const fits = ({ codes, text: pattern, statuses, network }: Cause): boolean | undefined => {
    if (code) return codes?.includes(Number(code)) && (pattern?.test(text) ?? true);
    return answer ? statuses?.includes(answer.status) : network?.test(errorCode(error) || text);
  };
  return (Object.keys(CAUSES) as CauseName[]).find((name) => fits(CAUSES[name])) ?? (code ? 'refused' : 'stranger');
}

/** The server's own message may quote a whole query, so it is cut. */
const LONGEST_DETAIL = 400;

/** Words an error for the user, with the password removed. `server` must be safe to print. */
export function faultOf(error: unknown, server: string, password: string, sql: string): ClickHouseFault {
  const kind = causeOf(error, sql);
  const told = errorMessage(error) || errorCode(error);
  const detail = (password ? told.replaceAll(password, '***') : told)
    .replace(/^.*?(?=Code: \d+[.,] )/s, '')
    .replace(/, e\.what\(\).*|Stack trace.*|__exception__.*/s, '')
    .replace(/e\.displayText\(\) = |<\/?(?:html|head|title|body|center|h1|hr)>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_DETAIL);
  const status = error instanceof BadAnswer && !detail.startsWith('Code: ') ? `HTTP ${error.status} ` : '';
  return new ClickHouseFault(kind, `ClickHouse at ${server} ${CAUSES[kind].says}. (${(status + detail).trim()})`);
}
