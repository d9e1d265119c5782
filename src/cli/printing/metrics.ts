import { prometheusText, type Sample } from '../../output/prometheus.js';
import type { Sink } from '../../output/sink.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf } from '../options/filter-options.js';
import { tell } from '../terminal/messages.js';

/** Writes counts for Prometheus. A log that has stopped would look healthy, so it gets a gauge that says so. */
export async function writeMetrics(invocation: Invocation, sink: Sink, samples: readonly Sample[]): Promise<void> {
  // The logs of --from would have to be read a second time, which a pipe does not allow.
  const silent = invocation.settings.from ? [] : await invocation.core.silences({ filters: filtersOf(invocation) });
  for (const { reason } of silent) tell(`Warning: ${reason}`);
  const gauges = silent.map(({ label }) => ({
    name: 'logsieve_log_silent',
    help: '1 if a log has stopped, or is not imported',
    labels: { label },
    value: 1,
  }));
  await sink.write(prometheusText([...samples, ...gauges]));
}
