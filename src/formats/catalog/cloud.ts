import { type Format, followedBy, type ParseContext } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { VERBATIM } from '../match/escaping.js';
import { templateParser } from '../match/template.js';
import { loadBalancer, s3Parser } from '../servers/aws.js';
import { namedTail, readUnknownTail } from '../servers/trailing-fields.js';
import { ASKED, HEADERS, ISO_SAMPLE } from './sample.js';

const ENVOY_REST =
  '$request_length $bytes_sent $duration_ms $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" ' +
  '"$request_id" "$authority" "$upstream_host"';

/** Other products that are built on Envoy end their lines before the peer's address. */
function forwardedForPeer({ fields }: ParseContext): void {
  if (fields.cut && !fields.client.present) fields.client.value = fields.forwardedFor.value;
}

/** Amazon's load balancers and storage, and Envoy. */
export const CLOUD_FORMATS: readonly Format[] = [
  {
    name: 'alb',
    aliases: ['aws-alb', 'awsalb'],
    description: 'AWS Application Load Balancer',
    checked: 'sample logs',
    sample: [
      `https ${ISO_SAMPLE}.000123Z app/lb/50dc 192.0.2.7:50112 10.0.0.4:80 0.001 0.011 0.000 200 200 340 612 "GET https://example.com:443/a?b=c HTTP/1.1" "Agent/1.0 (x)" - - arn "Root=1-2"`,
    ],
    parse: loadBalancer(
      '$type $time',
      'ssl_cipher ssl_protocol target_group_arn trace_id domain_name chosen_cert_arn matched_rule_priority ' +
        'request_creation_time actions_executed redirect_url error_reason target_list target_status_list ' +
        'classification classification_reason conn_trace_id',
    ),
  },
  {
    name: 'elb',
    aliases: ['aws-elb'],
    description: 'AWS Classic Load Balancer',
    checked: 'sample logs',
    sample: [
      `${ISO_SAMPLE}.000123Z lb 192.0.2.7:50112 10.0.0.4:80 0.001 0.011 0.000 200 200 0 612 "GET http://example.com:80/a?b=c HTTP/1.1" "Agent/1.0 (x)" - -`,
    ],
    parse: loadBalancer('$time', 'ssl_cipher ssl_protocol'),
  },
  {
    name: 'nlb',
    aliases: ['aws-nlb'],
    description: 'AWS Network Load Balancer: TLS connections, which have no target or status',
    checked: 'sample logs',
    sample: [
      `tls 2.0 ${ISO_SAMPLE} net/lb/c6e7 g3d4 192.0.2.7:50112 10.0.0.4:443 12 2 340 612 - arn - - tlsv12 - example.com - - -`,
    ],
    parse: templateParser(
      nginxTemplate(
        'tls $version $time_utc $elb $listener $client_and_port $destination $duration_ms $tls_handshake_ms $request_length $bytes_sent',
      ),
      {
        withoutRequest: true,
        tail: namedTail(
          'tls_alert chosen_cert_arn chosen_cert_serial ssl_cipher ssl_protocol tls_named_group domain_name',
        ),
      },
    ),
  },
  {
    name: 's3',
    aliases: ['aws-s3', 'awss3'],
    description: 'Amazon S3 server access logs',
    checked: 'documentation',
    sample: [
      `79a5 shop [01/Mar/2026:10:00:00 +0000] 192.0.2.7 - 3E57 REST.GET.OBJECT a ${ASKED.replace('200', '200 -')} 612 12 11 ${HEADERS} - s9lz SigV4`,
    ],
    parse: s3Parser(),
  },
  {
    name: 'envoy',
    description: "Envoy's default format",
    checked: 'documentation',
    sample: [
      `[${ISO_SAMPLE}.000Z] "GET /a?b=c HTTP/1.1" 200 - 0 612 12 11 "192.0.2.7" "Agent/1.0 (x)" "5f1c" "example.com" "10.0.0.4:80"`,
    ],
    parse: templateParser(nginxTemplate(`[$time] "$request" $status $response_flags ${ENVOY_REST}`), {
      escaping: VERBATIM,
      tail: readUnknownTail,
    }),
  },
  {
    name: 'istio',
    description: "Istio's default, a longer form of Envoy's",
    checked: 'documentation',
    sample: [
      `[${ISO_SAMPLE}.000Z] "GET /a?b=c HTTP/1.1" 200 - via_upstream - "-" 0 612 12 11 "-" "Agent/1.0 (x)" "5f1c" "example.com" "10.0.0.4:80" inbound|80|| 127.0.0.6:4410 10.0.0.4:80 192.0.2.7:50112 - default`,
    ],
    parse: followedBy(
      templateParser(
        nginxTemplate(
          '[$time] "$request" $status $response_flags $response_code_details $connection_termination_details ' +
            `"$upstream_transport_failure_reason" ${ENVOY_REST} $upstream_cluster $upstream_local_address ` +
            '$downstream_local_address $remote_addr',
        ),
        { escaping: VERBATIM, tail: namedTail('requested_server_name route_name') },
      ),
      forwardedForPeer,
    ),
  },
];
