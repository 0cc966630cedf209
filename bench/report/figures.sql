-- The views and named figures that template.md uses. Each result file is a table of the same name.

CREATE TABLE throughput AS
SELECT json_extract(value, '$.run_name') AS name, json_extract(value, '$.bytes_per_second') AS bytes_per_s,
       json_extract(value, '$.family_index') AS position
FROM json_each(CAST(readfile('build/results/throughput.json') AS TEXT), '$.benchmarks')
WHERE json_extract(value, '$.aggregate_name') = 'max';

CREATE VIEW speed AS
SELECT rowid AS position, workload, decoder, bytes, 1.0 * bytes / nullif(seconds, '') AS rate FROM peers;

CREATE VIEW campaigns AS SELECT * FROM fuzz_libfuzzer UNION ALL SELECT * FROM fuzz_afl;

-- Every measurement that a ratio is made of, by name.
CREATE TABLE measure AS
SELECT 'p99 ' || drain AS name, p99_us AS value FROM latency
UNION ALL SELECT 'frames ' || drain, frames_per_s FROM latency
UNION ALL SELECT printf('p50 %s %d', scenario, iif(late_bytes, late_bytes >> 20, connections)), p50_us
    FROM sweep WHERE drain = 'fair' AND scenario IN ('late-joiner', 'connections')
UNION ALL SELECT replace(name, '/manual_time', ''), bytes_per_s FROM throughput
UNION ALL SELECT workload || ' ' || decoder, rate FROM speed
UNION ALL SELECT workload || ' best peer', max(rate) FROM speed
    WHERE decoder NOT IN ('cat', 'unmux', 'unmux-lines') GROUP BY workload
UNION ALL SELECT 'node p99 ' || decoder, nullif(p99_us, '') FROM node WHERE scenario = 'backlog'
UNION ALL SELECT 'node rate ' || decoder, nullif(bytes_per_s, '') FROM node WHERE scenario = 'backlog';

-- The project's targets. Each is `above` divided by `below`, both from one run.
CREATE TABLE target(name, claim, above, below, least, most);
INSERT INTO target VALUES
('capped', '`capped`''s p99 over `fair`''s', 'p99 capped', 'p99 fair', 100, NULL),
('one-read', '`one-read`''s p99 over `fair`''s', 'p99 one-read', 'p99 fair', 10, NULL),
('speed', '`fair`''s frames/s over `greedy`''s', 'frames fair', 'frames greedy', 0.9, NULL),
('joiner', '`fair`''s p50, 100 MiB backlog over 1 MiB', 'p50 late-joiner 100', 'p50 late-joiner 1', NULL, 2),
('many', '`fair`''s p50, 640 connections over 64', 'p50 connections 640', 'p50 connections 64', NULL, 2),
('split-logs', 'Split''s speed over the plain split''s, `logs`',
    'split/logs/65536/fresh', 'plain-split/logs/65536/fresh', 2, NULL),
('split-tiny', 'The same, `tiny`', 'split/tiny/65536/fresh', 'plain-split/tiny/65536/fresh', 2.5, NULL),
('cold-logs', 'Split''s speed over `memcpy`''s, cold `logs`',
    'split/logs/65536/cold', 'memcpy/logs/65536/cold', 0.8, NULL),
('cold-bulk', 'The same, cold `bulk`', 'split/bulk/65536/cold', 'memcpy/bulk/65536/cold', 0.8, NULL),
('pull-logs', 'Pull''s time over the bare walk''s, `logs`',
    'walk/logs/65536/fresh', 'pull/logs/65536/fresh', NULL, 1.5),
('pull-tiny', 'The same, `tiny`', 'walk/tiny/65536/fresh', 'pull/tiny/65536/fresh', NULL, 1.5),
('cat', 'The filter''s time over `cat`''s, `logs`', 'logs cat', 'logs unmux', NULL, 1.6),
('lines', 'Its time with `--lines` over without, `logs`', 'logs unmux', 'logs unmux-lines', NULL, 3),
('peer-logs', 'Its speed over the fastest peer''s, `logs`', 'logs unmux', 'logs best peer', 10, NULL),
('peer-tiny', 'The same, `tiny`', 'tiny unmux', 'tiny best peer', 10, NULL),
('peer-bulk', 'The same, `bulk`', 'bulk unmux', 'bulk best peer', 1, NULL),
('node-rate', 'The addon''s bytes/s over docker-modem 1.0.9''s',
    'node rate unmux', 'node rate docker-modem-1.0.9', 3, NULL),
('node-p99', 'docker-modem 1.0.9''s p99 over the addon''s',
    'node p99 docker-modem-1.0.9', 'node p99 unmux', 20, NULL);

CREATE VIEW ratio AS
SELECT target.*, 1.0 * a.value / max(b.value, 1) AS value
FROM target LEFT JOIN measure a ON a.name = above LEFT JOIN measure b ON b.name = below;

CREATE VIEW figure(name, text) AS
SELECT 'percent ' || name, printf('%.0f%%', 100 * value) FROM ratio WHERE value NOT NULL
UNION ALL SELECT 'p99 ' || drain, printf(iif(p99_us < 1e4, '%.2f ms', '%.0f ms'), p99_us / 1e3) FROM latency
UNION ALL SELECT 'slower ' || l.drain, printf('%,d', g.frames_per_s / max(l.frames_per_s, 1))
    FROM latency l, latency g WHERE g.drain = 'greedy'
UNION ALL SELECT 'backlog', printf('%d busy connections of `%s`, and a sink that costs %d ns a frame',
    connections, workload, sink_ns) FROM latency WHERE drain = 'fair'
UNION ALL SELECT 'runs', printf('%d interleaved runs of %d ms, with %,d probes in each',
    repeats, milliseconds, samples) FROM latency WHERE drain = 'fair'
UNION ALL SELECT 'default budget', printf('%d KiB and %d frames', budget_bytes >> 10, budget_frames)
    FROM latency WHERE drain = 'fair'
UNION ALL SELECT 'least share', printf('%.0f%%', 100 * min(least_share))
    FROM sweep WHERE scenario = 'connections' AND drain = 'fair' HAVING count(*)
UNION ALL SELECT 'bugs', count(*) FROM fuzz_mutants
UNION ALL SELECT 'bugs found', count(*) FROM fuzz_mutants WHERE libfuzzer_s <= 60 AND afl_s <= 60
UNION ALL SELECT 'slowest libfuzzer', printf('%.0f s', max(libfuzzer_s)) FROM fuzz_mutants
UNION ALL SELECT 'slowest afl', printf('%.0f s', max(afl_s)) FROM fuzz_mutants
UNION ALL SELECT 'coverage', printf('%d of the kernel''s %d lines and %d of its %d branches',
    sum(lines - lines_missed), sum(lines), sum(branches - branches_missed), sum(branches))
    FROM fuzz_coverage
UNION ALL SELECT 'proof', group_concat(printf('%d of %d goals on %s', proved, goals, machine), ' and ')
    FROM proof
UNION ALL SELECT 'machine', group_concat(iif(name IN ('date', 'cpu', 'system', 'compiler'), value,
    name || ' ' || value), '; ') FROM machine
UNION ALL SELECT 'fuzz machine', group_concat(iif(name IN ('date', 'cpu', 'system'), value,
    name || ' ' || value), '; ') FROM fuzz_machine;
