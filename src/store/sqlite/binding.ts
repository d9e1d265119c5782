import { errorCode, errorMessage, LogsieveError } from '../../errors.js';

/* npm 12 builds a dependency only where it is allowed, and each way of installing allows it differently. */
const CURE = `Build it with the command that fits how logsieve was installed:
  in a clone (also after "npm install -g ."):  npm run setup
  globally:      npm rebuild -g better-sqlite3 --allow-scripts=better-sqlite3
  in a project:  npm pkg set allowScripts.better-sqlite3=true --json && npm rebuild better-sqlite3`;

function bindingProblem(error: unknown): string | undefined {
  if (errorCode(error) === 'ERR_DLOPEN_FAILED')
    return `was built for another version of Node or another system. This is Node ${process.versions.node}, at ${process.execPath}.`;
  if (errorMessage(error).startsWith('Could not locate the bindings file'))
    return 'has not been built. npm 12 skips that step unless it is allowed, and so does --ignore-scripts.';
  return undefined;
}

/** Turns a failure to load the compiled part of better-sqlite3 into its cause and cure. Other errors pass through. */
export function explainBindingError(error: unknown): unknown {
  const problem = bindingProblem(error);
  return problem
    ? new LogsieveError(`Cannot load SQLite: its binding, better-sqlite3, ${problem}\n${CURE}`, { cause: error })
    : error;
}
