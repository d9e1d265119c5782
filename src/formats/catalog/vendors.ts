import type { Format } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { templateParser } from '../match/template.js';
import { haproxyParser } from '../servers/haproxy.js';
import { readUnknownTail } from '../servers/trailing-fields.js';
import {
  alibabaParser,
  bunnyParser,
  cpanelParser,
  iisNativeParser,
  squidParser,
  uwsgiParser,
} from '../servers/vendors.js';
import { w3cParser } from '../servers/w3c.js';
import { ASKED, HEADERS, WHEN } from './sample.js';

/** Products that have a layout of their own, and W3C's. */
export const VENDOR_FORMATS: readonly Format[] = [
  {
    name: 'nginx-proxy-manager',
    description: "Nginx Proxy Manager, which logs the upstream's status before its own",
    checked: 'documentation',
    sample: [
      `${WHEN} - 502, 200 200 - GET https example.com "/a?b=c" [Client 192.0.2.7] [Length 612] [Gzip -] [Sent-to 10.0.0.4] "Agent/1.0 (x)" "-"`,
    ],
    parse: templateParser(
      nginxTemplate(
        '[$time_local] $upstream_cache_status $upstream_status $status - $request_method $scheme $host "$request_uri" ' +
          '[Client $remote_addr] [Length $body_bytes_sent] [Gzip $gzip_ratio] [Sent-to $server] "$http_user_agent" "$http_referer"',
      ),
      { tail: readUnknownTail },
    ),
  },
  {
    name: 'cpanel',
    description: "cPanel's and WHM's own access log, which puts the month first",
    checked: 'documentation',
    sample: [`192.0.2.7 - - [03/01/2026:10:00:00 -0000] ${ASKED} ${HEADERS} "s" "-" 2083`],
    parse: cpanelParser(),
  },
  {
    name: 'uwsgi',
    description: "uWSGI's default, which tells of each request in a sentence",
    checked: 'documentation',
    sample: [
      '[pid: 812|app: 0|req: 3/6] 192.0.2.7 () {36 vars in 610 bytes} [Sun Mar  1 10:00:00 2026] GET /a?b=c => generated 612 bytes in 12 msecs via sendfile() (HTTP/1.1 200) 3 headers in 104 bytes (0 switches on core 0)',
    ],
    parse: uwsgiParser(),
  },
  {
    name: 'squid',
    description: "Squid's native format, whose second field is the duration in milliseconds",
    checked: 'documentation',
    sample: [
      '1772359200.000     12 192.0.2.7 TCP_MISS/200 612 GET http://example.com/a?b=c - HIER_DIRECT/10.0.0.4 text/html',
    ],
    parse: squidParser(),
  },
  {
    name: 'bunny',
    description: 'Bunny CDN, which logs no method, and the referer before the URL',
    checked: 'documentation',
    sample: ['HIT|200|1772359200000|612|204817|192.0.2.7|-|https://example.com/a?b=c|DE|Agent/1.0 (x)|8945|AT'],
    parse: bunnyParser(),
  },
  {
    name: 'alibaba-cdn',
    description: "Alibaba Cloud CDN, which logs the request's size before the response's",
    checked: 'documentation',
    sample: [`${WHEN} 192.0.2.7 - 12 "-" "GET http://example.com/a?b=c" 200 340 612 MISS "Agent/1.0 (x)" "text/html"`],
    parse: alibabaParser(),
  },
  {
    name: 'iis-native',
    description: "IIS's own format with commas, which has three numbers before the status",
    checked: 'documentation',
    sample: ['192.0.2.7, -, 3/1/2026, 10:00:00, W3SVC1, WEB1, 10.0.0.4, 12, 340, 612, 200, 0, GET, /a, b=c,'],
    parse: iisNativeParser(),
  },
  {
    name: 'haproxy',
    aliases: ['haproxy-http', 'httplog'],
    description: 'option httplog; haproxy:HEADER,... names the captured headers',
    checked: 'server',
    sample: [
      '192.0.2.7:50112 [01/Mar/2026:10:00:00.000] www app/app1 0/0/1/10/12 200 612 - - ---- 1/1/0/0/0 0/0 {example.com|Agent/1.0 (x)} "GET /a?b=c HTTP/1.1"',
    ],
    parse: haproxyParser(),
  },
  {
    name: 'iis',
    description: 'W3C extended, as Internet Information Services writes it',
    checked: 'sample logs',
    sample: [
      '#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status sc-substatus sc-bytes time-taken',
      '2026-03-01 10:00:00 GET /a b=c 192.0.2.7 Agent/1.0+(x) 200 0 612 12',
    ],
    parse: w3cParser('iis'),
  },
  {
    name: 'cloudfront',
    description: 'Amazon CloudFront standard logs',
    checked: 'documentation',
    sample: [
      '#Fields: date time x-edge-location sc-bytes c-ip cs-method cs-uri-stem sc-status cs(User-Agent) cs-uri-query time-taken',
      '2026-03-01\t10:00:00\tFRA56-P1\t612\t192.0.2.7\tGET\t/a\t200\tAgent/1.0%20(x)\tb=c\t0.012',
    ],
    parse: w3cParser('cloudfront'),
  },
  {
    name: 'w3c',
    description: 'W3C extended from other servers, driven by #Fields',
    checked: 'documentation',
    sample: [
      '#Fields: date time c-ip cs-method cs-uri sc-status bytes cs(User-Agent)',
      '2026-03-01 10:00:00 192.0.2.7 GET /a?b=c 200 612 "Agent/1.0 (x)"',
    ],
    parse: w3cParser('w3c'),
  },
];
