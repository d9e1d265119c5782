import type { LinePlan, PlannedField } from '../../formats/line-plan.js';
import { Ending, Use } from '../../kernel/protocol.js';
import { isClientHeader } from '../../parse/real-client.js';
import type { ByteString } from '../../text/bytes.js';

export interface KernelStep {
  readonly ending: Ending;
  readonly use: Use;
  readonly after: ByteString;
  readonly separator: number;
  readonly unit: number;
}

/** A format's plan, as the kernel runs it. */
export interface KernelLayout {
  readonly steps: readonly KernelStep[];
  readonly emptyIsAbsent: boolean;
  readonly hasStatus: boolean;
  /** The names in `extra` whose values may fill holes. */
  readonly holes: readonly string[];
}

/** The kernel must read these itself, because they decide on columns that it fills. */
const DECIDING_SLOTS = ['time', 'target', 'query', 'headers'];

function endingOf({ shape, variable, after, separator }: PlannedField, isLast: boolean): Ending | undefined {
  if (shape === 'question-mark' || shape === 'reason' || (after === '' && !isLast)) return undefined;
  if (shape === 'time') return Ending.Time;
  if (shape === 'number') return Ending.Number;
  if (after === '' || after.startsWith(']') || (separator !== ' ' && !after.startsWith('"'))) return Ending.Cell;
  // A protocol with a space in it means that the target before it has one.
  return after.startsWith('"') && variable.slot !== 'protocol' ? Ending.Quote : Ending.Word;
}

function useOf({ variable }: PlannedField, { examined }: LinePlan, fillsHoles: boolean): Use {
  const { use = Use.Frame, name, key = '' } = variable;
  const isFrame = examined.includes(name) || (use === Use.Extra && (!fillsHoles || isClientHeader(key)));
  return isFrame ? Use.Frame : use;
}

/** Returns undefined for a plan that the kernel cannot follow. */
export function kernelLayout(plan: LinePlan, fillsHoles: boolean): KernelLayout | undefined {
  const steps: KernelStep[] = [{ ending: Ending.None, use: Use.None, after: plan.opening, separator: 0, unit: 0 }];
  const holes: string[] = [];
  for (const field of plan.fields) {
    const { variable, after, separator } = field;
    const ending = endingOf(field, field === plan.fields.at(-1));
    const use = useOf(field, plan, fillsHoles);
    if (ending === undefined || (use === Use.Frame && DECIDING_SLOTS.includes(variable.slot))) return undefined;
    steps.push({ ending, use, after, separator: separator.charCodeAt(0), unit: variable.unit ?? 0 });
    if (use === Use.Extra) holes.push(variable.key ?? '');
  }
  const has = (slot: string): boolean => plan.fields.some(({ variable }) => variable.slot === slot);
  const { emptyIsAbsent } = plan;
  return has('time') && has('target') ? { steps, emptyIsAbsent, hasStatus: has('status'), holes } : undefined;
}
