/**
 * Vitest fails only if no filter at all matches a file. A script that names a folder which has been moved would then
 * run less than it promises, and pass. This fails the run for any one filter that matches nothing.
 */
export async function setup({ vitest }) {
  for (const filter of vitest.filenamePattern ?? []) {
    const files = await vitest.globTestSpecifications([filter]);
    if (files.length === 0) throw new Error(`No test file matches the filter "${filter}".`);
  }
  return () => {
    const { testNamePattern, watch } = vitest.config;
    const tests = vitest.state.getTestModules().flatMap((file) => [...file.children.allTests()]);
    if (watch || !testNamePattern || tests.some((test) => test.result().state !== 'skipped')) return;
    console.error(`No test ran whose name matches ${testNamePattern}.`);
    process.exitCode = 1;
  };
}
