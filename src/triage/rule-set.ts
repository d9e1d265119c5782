import { UsageError } from '../errors.js';
import { PACKAGE_VERSION } from '../package-files.js';
import { oneOf } from '../text/names.js';
import { customPattern } from './custom-pattern.js';
import { KNOWN_EXPLOIT_RULE } from './exploits.js';
import { DECEPTION_RULES } from './rules/deception.js';
import { FILE_RULES } from './rules/files.js';
import { INJECTION_RULES } from './rules/injection.js';
import { NOT_HTTP_RULE } from './rules/not-http.js';
import {
  FIELDS,
  type Field,
  type FieldRule,
  type Rule,
  SEVERITIES,
  type Severity,
  unusedRuleId,
} from './rules/rule.js';
import { SCANNER_RULE } from './rules/scanner-agents.js';
import { SITE_RULES } from './rules/site.js';
import { SQL_RULE } from './rules/sql.js';

export const BUILT_IN_RULES: readonly Rule[] = [
  ...FILE_RULES,
  SQL_RULE,
  ...INJECTION_RULES,
  KNOWN_EXPLOIT_RULE,
  ...DECEPTION_RULES,
  NOT_HTTP_RULE,
  SCANNER_RULE,
  ...SITE_RULES,
];

/** Rises whenever a built-in rule changes between releases, so that stored requests are judged again. */
const REVISION = 10;

/** A rule of the user's own. */
export interface CustomRule {
  readonly id: string;
  readonly severity: Severity;
  /** A regular expression, matched without regard to case against the folded text. */
  readonly pattern: string;
  /** By default `path` and `query`. A parameter is matched as its value and as `name=value`. */
  readonly fields?: readonly Field[];
  readonly summary?: string;
  readonly reference?: string;
}

export interface RuleSet {
  readonly all: readonly Rule[];
  readonly custom: readonly FieldRule[];
  /** The custom rules as the user wrote them. */
  readonly definitions: readonly CustomRule[];
  /**
   * Changes whenever the findings could change. It is stored, and a different one makes all requests be judged again.
   */
  readonly fingerprint: string;
}

const CUSTOM_KEYS = ['id', 'severity', 'pattern', 'fields', 'summary', 'reference'];

function compile(rule: CustomRule): FieldRule {
  if (typeof rule?.id !== 'string' || !/^[\w-]{1,64}$/.test(rule.id)) {
    throw new UsageError('Each rule needs an "id" of letters, digits and dashes.');
  }
  for (const key of Object.keys(rule)) oneOf('rule key', key, CUSTOM_KEYS);
  const pattern = customPattern(rule.id, rule.pattern);
  return {
    kind: 'text',
    id: rule.id,
    severity: oneOf('severity', String(rule.severity), SEVERITIES),
    summary: String(rule.summary ?? `Matches /${rule.pattern}/.`),
    reference: String(rule.reference ?? ''),
    reads: [rule.fields ?? ['path', 'query']].flat().map((field) => oneOf('rule field', String(field), FIELDS)),
    match: ({ text, name }) =>
      pattern(text) ?? (name && pattern(`${name}=${text}`) ? { start: 0, end: text.length } : undefined),
    hostile: [],
    innocent: [],
  };
}

function checkIds(ids: readonly string[]): void {
  const builtIn = ids.find((id) => BUILT_IN_RULES.some((rule) => rule.id === id));
  if (builtIn)
    throw new UsageError(
      `Your rule "${builtIn}" has the id of a built-in rule. Rename it to "${unusedRuleId(builtIn, ids)}", also in any "suppress" entry or --rule that means yours.`,
    );
  const repeated = ids.find((id, i) => ids.indexOf(id) !== i);
  if (repeated) throw new UsageError(`There are two rules with the id "${repeated}". Give one of them another.`);
}

export function ruleSet(customRules: readonly CustomRule[] = []): RuleSet {
  const custom = customRules.map(compile);
  checkIds(custom.map(({ id }) => id));
  const matters = custom.map(({ id, severity, reads }, i) => [id, severity, reads, customRules[i].pattern]);
  return {
    all: [...BUILT_IN_RULES, ...custom],
    custom,
    definitions: customRules,
    fingerprint: JSON.stringify([PACKAGE_VERSION, REVISION, ...matters]),
  };
}
