import { types } from 'node:util';
import { boolean, checked, type Shape, text, wrongType } from '../../options.js';
import { type ByteString, toByteString } from '../../text/bytes.js';
import { EvidenceFinder, type Finding } from '../../triage/evidence.js';
import { ruleSet } from '../../triage/rule-set.js';
import { type CharacterUnits, nonAsciiCharacters } from '../../url/characters.js';
import { charsetFor } from '../../url/charset.js';
import { type DecodedTarget, explainTarget } from '../../url/explain.js';
import type { LogsieveOptions } from '../source/settings.js';

export interface DecodeOptions {
  /** The charset of components that are not UTF-8. By default `latin1`. */
  readonly fallback?: string;
}

export interface ExplainOptions extends DecodeOptions {
  /** Also lists the characters outside ASCII. */
  readonly chars?: boolean;
}

export interface Explained extends DecodedTarget {
  /** Worst first. */
  readonly findings: Finding[];
  readonly characters?: CharacterUnits[];
}

export const DECODE: Shape<DecodeOptions> = { fallback: text };
const EXPLAIN: Shape<ExplainOptions> = { ...DECODE, chars: boolean };

/** A string stands for its UTF-8. */
function targetBytes(target: unknown): ByteString {
  if (typeof target === 'string' || target instanceof URL) return toByteString(String(target));
  if (types.isUint8Array(target)) return toByteString(target);
  if (types.isAnyArrayBuffer(target)) return toByteString(new Uint8Array(target));
  throw wrongType('target', 'text or bytes', target);
}

export function decodeOne(target: string | Uint8Array, options?: DecodeOptions): DecodedTarget {
  return explainTarget(targetBytes(target), charsetFor(checked(DECODE, options).fallback));
}

let builtIn: EvidenceFinder | undefined;

export function findingsIn({ rules }: LogsieveOptions, target: string | Uint8Array): Finding[] {
  builtIn ??= new EvidenceFinder(ruleSet());
  return (rules?.length ? new EvidenceFinder(ruleSet(rules)) : builtIn).findings({ target: targetBytes(target) });
}

export function explain(settings: LogsieveOptions, target: string | Uint8Array, given?: ExplainOptions): Explained {
  const { fallback, chars } = checked(EXPLAIN, given);
  const decoded = decodeOne(target, { fallback });
  return {
    ...decoded,
    findings: findingsIn(settings, target),
    ...(chars && { characters: nonAsciiCharacters(decoded.components, charsetFor(fallback)) }),
  };
}
