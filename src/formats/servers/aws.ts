import { asBytes, type ByteString, percentDecode } from '../../text/bytes.js';
import { followedBy, type Parser } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { VERBATIM } from '../match/escaping.js';
import { jsonParser } from '../match/json.js';
import { templateParser } from '../match/template.js';
import { namedTail } from './trailing-fields.js';
import { undoDialect, W3C_VARIABLES } from './w3c.js';

/** Each is in seconds, or -1 if the request did not get that far. */
const PHASES = ['request_processing_time', 'target_processing_time', 'response_processing_time'];

/** Application and Classic Load Balancers differ in the fields before the name and after the agent. */
export function loadBalancer(front: string, tail: string): Parser {
  const template = nginxTemplate(
    `${front} $elb $client_and_port $target_address $${PHASES.join(' $')} $status $target_status ` +
      '$request_length $bytes_sent "$request" "$http_user_agent"',
  );
  return followedBy(templateParser(template, { tail: namedTail(tail) }), ({ fields }) => {
    const seconds = PHASES.map((phase) => Number(fields.extraValue(phase)));
    if (seconds.every((phase) => phase >= 0 && phase < 1e7)) {
      fields.duration = Math.round((seconds[0] + seconds[1] + seconds[2]) * 1e6);
    }
    fields.alwaysAbsolute = true;
    // A TCP listener logs `- - - `, which says that there was no HTTP to read.
    if (fields.junk.value?.startsWith('- - -')) fields.junk.value = undefined;
  });
}

const S3_FIELDS =
  '$bucket_owner $bucket [$time_local] $remote_addr $remote_user $request_id $operation $key "$request" $status ' +
  '$error_code $bytes_sent $object_size $duration_ms $turn_around_ms "$http_referer" "$http_user_agent"';
const S3_TAIL =
  'version_id host_id signature_version ssl_cipher authentication_type host_header ssl_protocol access_point_arn acl_required';

/** S3 writes an absent request, referer or agent as `"-"` or as a bare `-`. This gives the bare ones their quotes. */
function quoteDashes(line: ByteString): ByteString {
  const [, front, request, middle, rest] =
    /^(\S+ \S+ \[[^\]]{26}\](?: \S+){5} )(-|".*?")( (?:\d{3}|-) \S+(?: [\d-]+){4} )(.*)$/.exec(line) ?? [];
  if (front === undefined) return line;
  const headers = rest.replace(/^-(?= )/, '"-"').replace(/^("[^"]*") -(?= |$)/, '$1 "-"');
  return asBytes(front + (request === '-' ? '"-"' : request) + middle + headers);
}

export function s3Parser(): Parser {
  const parse = templateParser(nginxTemplate(S3_FIELDS), { escaping: VERBATIM, tail: namedTail(S3_TAIL) });
  // Other logs also have two words before their time, so the operation must be one of S3's.
  const noOperation = { at: 0, expected: 'an operation such as REST.GET.OBJECT' };
  return followedBy(
    (line, context) =>
      /\] (?:\S+ ){3}[A-Z\d]+\.[A-Z_]+\./.test(line) ? parse(quoteDashes(line), context) : noOperation,
    ({ fields }) => {
      fields.host.value = fields.extraValue('host_header');
      fields.extra = fields.extra.filter(([name]) => name !== 'host_header');
    },
  );
}

/** Sites choose their own fields. Any one of these tells a CloudFront log from an IIS log that was turned into JSON. */
const CLOUDFRONT_ONLY =
  'x-edge-location|x-edge-request-id|x-edge-result-type|x-edge-response-result-type|x-edge-detailed-result-type|' +
  'x-host-header|timestamp(ms)|cs-protocol-version|time-to-first-byte|c-country|origin-fbl';

/** The keys are W3C's names, and the values have the same extra layer of `%XX` as in the text format. */
export function cloudfrontJsonParser(): Parser {
  const written = ['cs(Host)', 'cs(Referer)', 'cs(User-Agent)', ...W3C_VARIABLES.keys()];
  const keys = Object.fromEntries(written.map((key) => [key, W3C_VARIABLES.get(key.toLowerCase()) ?? '']));
  const parse = jsonParser({
    requires: ['cs-uri-stem', CLOUDFRONT_ONLY],
    keys: { ...keys, 'timestamp(ms)': 'msec', timestamp: 'time', 'time-taken': 'duration_s' },
    isUtc: true,
  });
  return followedBy(parse, (context) => {
    const { target, referer, userAgent, forwardedFor } = context.fields;
    for (const span of [target, referer, userAgent, forwardedFor])
      if (span.value?.includes('%')) span.value = percentDecode(span.value);
    undoDialect(context, 'cloudfront');
  });
}
