-- Chunks no longer form a tree in which a line is known by all the lines before it. Each line has a fingerprint of
-- its own, in slot 12 of `chunk_arrays`. Those stored so far get theirs when an import next meets them.

-- From here on, a chunk has a `digest` only while it has all its hashes and fingerprints, and has not grown. The
-- next import that has the whole chunk restores all three.
UPDATE chunks SET digest = x'';

-- The chunks of one log, as one input and its continuations had it, share a number.
ALTER TABLE chunks ADD COLUMN log_id INTEGER NOT NULL DEFAULT 0;
-- The running hash before its first line.
ALTER TABLE chunks ADD COLUMN seed INTEGER NOT NULL DEFAULT 0;
-- The span of time of all its lines, those without a row included.
ALTER TABLE chunks ADD COLUMN first_time INTEGER;
ALTER TABLE chunks ADD COLUMN last_time INTEGER;
-- How many of its lines repeat a line of another log and have no row, and how many have a copy of that line's row.
-- Slot 13 says which; src/store/chunks/line-arrays.ts has the layout.
ALTER TABLE chunks ADD COLUMN repeats INTEGER NOT NULL DEFAULT 0;
ALTER TABLE chunks ADD COLUMN copies INTEGER NOT NULL DEFAULT 0;
-- Whether the logs of its time have been compared since it last gained lines.
ALTER TABLE chunks ADD COLUMN compared INTEGER NOT NULL DEFAULT 1;

-- Where the tree forks, the oldest branch continues the log and each other one begins a new log. So does a chunk that
-- follows an undone one.
WITH RECURSIVE heirs AS MATERIALIZED (
  SELECT parent_id, min(id) AS id FROM chunks WHERE parent_id IN (SELECT id FROM chunks WHERE taken > 0) GROUP BY parent_id
),
paths (id, log_id) AS (
  SELECT id, id FROM chunks WHERE id NOT IN (SELECT id FROM heirs)
  UNION ALL SELECT heirs.id, log_id FROM paths JOIN heirs ON heirs.parent_id = paths.id
)
UPDATE chunks SET log_id = paths.log_id FROM paths WHERE paths.id = chunks.id;
UPDATE chunks SET seed = parent.last_hash FROM chunks parent WHERE parent.id = chunks.parent_id;

UPDATE chunks SET first_time = min_time, last_time = max_time;
UPDATE chunks SET first_time = min(coalesce(first_time, least), least), last_time = max(coalesce(last_time, most), most)
FROM (SELECT chunk_id, min(clue) AS least, max(clue) AS most FROM forgotten_lines WHERE clue >= 0 GROUP BY chunk_id)
WHERE chunk_id = id;
-- The times of pruned lines were not kept. They are before any request that is left in their chunk or an older one.
-- Without such a request, they are no later than the day after their import, which allows for any time zone.
WITH bounds AS MATERIALIZED (
  SELECT c.id, coalesce(min(min_time) OVER (ORDER BY c.id), 86400000 + coalesce(stored_ms, started_ms)) AS bound
  FROM chunks c LEFT JOIN inputs i ON i.id = c.input_id LEFT JOIN runs r ON r.id = i.run_id
)
UPDATE chunks SET first_time = 0, last_time = max(coalesce(last_time, 0), bound) FROM bounds
WHERE bounds.id = chunks.id AND chunks.id IN (SELECT chunk_id FROM gone_lines WHERE cause = 'pruned');

-- The parser's state now names the zone in which times without an offset were read.
UPDATE chunks SET state = json_set(state, '$.zone', options ->> '$.logTimezone')
WHERE json_valid(state) AND state ->> '$.lastLocalTime' IS NOT NULL AND options ->> '$.logTimezone' <> 'local';

-- An undone chunk was kept as a link in the tree. Now only one with forgotten lines is, and the code of this
-- migration marks its other lines as undone.
DELETE FROM chunks WHERE taken = 0 AND id NOT IN (SELECT chunk_id FROM gone_lines);
DELETE FROM chunk_arrays WHERE id IN (SELECT id FROM chunk_arrays WHERE id >> 4 NOT IN (SELECT id FROM chunks));
UPDATE chunks SET repeats = lines - taken WHERE taken < lines;

DROP INDEX chunks_by_parent;
DROP INDEX twin_chunks;
DROP INDEX provisional_chunks;
DROP INDEX incomplete_chunks;
ALTER TABLE chunks DROP COLUMN parent_id;
ALTER TABLE chunks DROP COLUMN taken;
ALTER TABLE chunks DROP COLUMN head;

CREATE INDEX chunks_by_log ON chunks (log_id, first_line);
-- Thousands of logs may start with the same lines, so a look-up must be able to name a chunk's end too.
CREATE INDEX chunks_by_content ON chunks (label, first_line, first_hash, lines, last_hash);
CREATE INDEX provisional_chunks ON chunks (label, first_line, length) WHERE provisional;
CREATE INDEX twin_chunks ON chunks (label, first_hash, twin) WHERE twin > 0;
CREATE INDEX growing_chunks ON chunks (id) WHERE growing;
CREATE INDEX repeating_chunks ON chunks (label, compared, log_id) WHERE repeats > 0;
CREATE INDEX uncompared_chunks ON chunks (label) WHERE NOT compared;
