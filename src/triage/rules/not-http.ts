import type { Rule } from './rule.js';

export const NOT_HTTP_RULE: Rule = {
  kind: 'request',
  id: 'not-http',
  severity: 'medium',
  summary: 'Bytes of another protocol, sent to find out what listens on this port.',
  reference: 'CAPEC-300',
  match({ junk = '' }) {
    if (junk.trim() === '') return undefined;
    return /%[0189A-F][\dA-F]|^(?:SSH-|MGLNDD|OPTIONS |t3 |\{|JDWP|EHLO|HELO)/.test(junk) ? 'strong' : 'weak';
  },
  hostile: ['\x16\x03\x01\x02\x00\x01', 'SSH-2.0-Go'],
  innocent: ['-', '<BADREQ>'],
};
