import { preparing, type Question, type Row } from '../query/question.js';
import type { Scope } from './scope.js';

/** A longer answer is seldom asked for twice, and would only take memory. */
const MOST_KEPT_ROWS = 1000;

function keyOf(question: Question): string {
  const isOdd = (value: unknown): boolean => typeof value === 'bigint' || value === Infinity || value === -Infinity;
  return JSON.stringify(question, (_, value) => (isOdd(value) ? { odd: String(value) } : value));
}

/** The parts of a report each ask what they need, such as how many requests there are. The engine hears it once. */
export function answeringOnce<Given extends Scope>(scope: Given): Given {
  const { engine } = scope;
  const answers = new Map<string, Row[]>();
  const answer = async (question: Question): Promise<Row[]> => {
    const key = keyOf(question);
    const rows = answers.get(key) ?? (await engine.answer(question));
    if (rows.length > MOST_KEPT_ROWS) return rows;
    answers.set(key, rows);
    return rows.map((row) => ({ ...row }));
  };
  return { ...scope, engine: { ...preparing(engine, async (asked) => asked), answer } };
}
