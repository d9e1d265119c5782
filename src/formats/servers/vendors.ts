import { asBytes, type ByteString } from '../../text/bytes.js';
import { followedBy, type Parser } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { VERBATIM } from '../match/escaping.js';
import { unpadded } from '../match/format-string.js';
import { templateParser } from '../match/template.js';
import { COMBINED, clfParser } from './clf.js';
import { namedTail, readUnknownTail } from './trailing-fields.js';

/* Parsers for products whose logs inference would read only in part, because some values do not show what they are. */

/** Limits a parser to lines that match `mark`, so that it cannot misread other formats of a similar shape. */
function marked(mark: RegExp, expected: string, parse: Parser, tidy = (line: ByteString): ByteString => line): Parser {
  const unmarked = { at: 0, expected };
  return (line, context) => (mark.test(line) ? parse(tidy(line), context) : unmarked);
}

/** cPanel writes UTC as `-0000`, which no web server does. */
export function cpanelParser(): Parser {
  const body = COMBINED.replace('$time_local', '$time_mdy');
  const tail = namedTail('login_method forwarded_header server_port');
  const parse = followedBy(clfParser('plain', body, { tail }), ({ fields }) => {
    // Requests that came through a service subdomain have the header, with its name in front.
    const list = fields.extraValue('forwarded_header')?.replace(/^X-Forwarded(?:-For:|: for:) ?/i, '');
    if (list) fields.forwardedFor.value = asBytes(list);
  });
  return marked(/:\d\d -0000\] "/, 'a time in -0000', parse);
}

export function uwsgiParser(): Parser {
  const template = nginxTemplate(
    '[pid: $pid|app: $app|req: $request_counts] $remote_addr ($remote_user) {$request_size} [$time] $request_method ' +
      '$request_uri => generated $body_bytes_sent bytes in $duration_with_unit ($server_protocol $status)',
  );
  // Removes uWSGI's memory report, the space before a duration's unit, and the remark on how a file was sent.
  const remarks =
    /^\{address space usage: [^}]*\} \{rss usage: [^}]*\} |(?<=\d) (?=m(?:secs|icros)\b)| via [\w-]+(?:\(\))?(?= \(HTTP)/g;
  const parse = templateParser(template, { escaping: VERBATIM, tail: () => true });
  return marked(/\[pid: /, "'[pid: '", parse, (line) => line.replace(remarks, ''));
}

export function squidParser(): Parser {
  const template = nginxTemplate(
    '$msec $duration_ms $remote_addr $cache_result/$status $bytes_sent $request_method $request_url $remote_user ' +
      '$hierarchy $response_content_type',
  );
  const parse = templateParser(template, { escaping: VERBATIM, tail: readUnknownTail });
  return marked(/^[\d.]+ +-?\d+ \S+ [A-Z_]+\/\d{3} /, 'a result such as TCP_MISS/200', parse, unpadded);
}

export function bunnyParser(): Parser {
  const template = nginxTemplate(
    '$cache_status|$status|$msec|$bytes_sent|$pull_zone|$remote_addr|$http_referer|$request_url|$edge_location|' +
      '$http_user_agent|$request_id|$country',
  );
  // Extended logging adds the body's size, the Range header and the Authorization header.
  const extended = /(?<=\|[\da-f]{32}\|[A-Z-]{0,2})\|.*$/;
  const parse = templateParser(template, { escaping: VERBATIM });
  return marked(/^[A-Z-]*\|\d+\|\d{13}\|\d+\|\d+\|/, 'a cache status, a status and a time', parse, (line) =>
    line.replace(extended, ''),
  );
}

export function alibabaParser(): Parser {
  const template = nginxTemplate(
    '[$time_local] $remote_addr $proxy_address $duration_ms "$http_referer" "$request_method $request_url" $status ' +
      '$request_length $bytes_sent $cache_status "$http_user_agent" "$response_content_type"',
  );
  return marked(
    /" \d{3} \d+ \d+ [A-Z-]+ "/,
    'two sizes and a cache status',
    templateParser(template, { tail: readUnknownTail }),
  );
}

/** IIS's native format puts the month first, and has local times. */
export function iisNativeParser(): Parser {
  const template = nginxTemplate(
    '$remote_addr, $remote_user, $date_mdy, $time_of_day, $site, $computer, $server_addr, $duration_ms, $request_length, ' +
      '$bytes_sent, $status, $win32_status, $request_method, $uri, $args',
  );
  const parse = templateParser(template, { escaping: VERBATIM });
  return marked(/:\d\d, W3SVC\d*, /, 'a site such as W3SVC1', parse, (line) => line.replace(/,$/, ''));
}
