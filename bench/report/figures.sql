-- The views and named figures that template.md uses. Each result file is a table of the same name.

CREATE TABLE throughput AS
SELECT json_extract(value, '$.run_name') AS name, json_extract(value, '$.bytes_per_second') AS bytes_per_s,
       json_extract(value, '$.family_index') AS position
FROM json_each(CAST(readfile('build/report/results/throughput.json') AS TEXT), '$.benchmarks')
WHERE json_extract(value, '$.aggregate_name') = 'max';

CREATE VIEW speed AS
SELECT rowid AS position, workload, decoder, bytes, 1.0 * bytes / nullif(seconds, '') AS rate FROM peers;

CREATE VIEW campaigns AS
SELECT engine, target, sanitizer, seconds, executions, findings FROM fuzz_libfuzzer
UNION ALL SELECT engine, target, sanitizer, seconds, executions, findings FROM fuzz_afl;

-- The latency benchmark's rows. Those with the same scenario and load ran side by side.
CREATE TABLE run AS
SELECT *, printf('`%s`: %,d of `%s`, %,d ns', shape, connections, workload, sink_ns) AS load
FROM (SELECT rowid AS id, *, CASE WHEN scenario LIKE 'attach%' THEN 'attach' WHEN scenario LIKE 'bursts%' THEN 'bursts'
    WHEN scenario LIKE 'mixed%' THEN 'mixed' WHEN scenario = 'snowball' THEN scenario ELSE 'backlog' END AS shape FROM runs);

-- Every wait. One that the end of a run cut short is a lower bound, and its text says so.
CREATE TABLE wait AS
SELECT *, iif(cut, '≥ ', '') || CASE WHEN us < 100 THEN printf('%.3f', us / 1e3) WHEN us < 1e4 THEN printf('%.2f', us / 1e3)
    WHEN us < 1e5 THEN printf('%.1f', us / 1e3) ELSE printf('%,d', us / 1e3) END AS ms
FROM (SELECT run.id, scenario, drain, key AS statistic, value AS us, cut_us > 0 AND value >= cut_us AS cut
    FROM run, json_each(json_object('p50', p50_us, 'p75', p75_us, 'p90', p90_us, 'p95', p95_us, 'p99', p99_us,
        'p99.9', p999_us, 'max', max_us, 'best', p99_low_us, 'worst', p99_high_us, 'timer', timer_p99_us))
    UNION ALL SELECT -node_runs.rowid, 'node ' || scenario, decoder, key, json_extract(value, '$[0]'), json_extract(value, '$[1]')
    FROM node_runs, json_each(json_object('p50', json_array(p50_us, p50_cut), 'p99', json_array(p99_us, p99_cut),
        'max', json_array(max_us, max_cut))) WHERE p50_us != '');

-- The same as text, with a row for each id: positive for a run, and negative for a row of `node_runs`.
CREATE VIEW shown AS
SELECT id, max(ms) FILTER (WHERE statistic = 'p50') AS p50, max(ms) FILTER (WHERE statistic = 'p99') AS p99,
    max(ms) FILTER (WHERE statistic = 'max') AS longest, max(ms) FILTER (WHERE statistic = 'timer') AS timer,
    max(ms) FILTER (WHERE statistic = 'best') || ' to ' || max(ms) FILTER (WHERE statistic = 'worst') AS spread
FROM wait GROUP BY id;

CREATE VIEW scenario_table AS
SELECT scenario, '`' || drain || '`' AS Drain, p50 AS 'p50 ms', p99 || ' (' || spread || ')' AS 'p99 ms (range)',
    longest AS 'Max ms', printf('%.1f', feeder_late_us / 1e3) AS 'Noise ms', timer AS 'Timer ms',
    printf('%.2f (%.1f to %.1f)', frames_per_s / 1e6, frames_low_per_s / 1e6, frames_high_per_s / 1e6) AS 'M frames/s (range)',
    printf('%.0f%%', cpu_percent) AS CPU, peak_kib >> 10 AS MiB
FROM run JOIN shown USING (id) ORDER BY id;

-- Each figure in which a simple rival did better than `timed`. A rival's lower bound shows no such thing.
CREATE VIEW duel AS
SELECT ours.id, ours.load, ours.bytes_per_s, rival.id AS rival_id, rival.drain AS rival, rival.bytes_per_s AS rival_bytes_per_s
FROM run ours JOIN run rival USING (scenario, load) WHERE ours.drain = 'timed' AND rival.drain IN ('one-read', 'batched');
CREATE TABLE loss AS
SELECT duel.id, load, rival, a.statistic, printf('%s %s (%s)', a.statistic, a.ms, b.ms) AS text
FROM duel JOIN wait a ON a.id = rival_id JOIN wait b ON b.id = duel.id AND b.statistic = a.statistic
WHERE a.statistic IN ('p50', 'p99', 'max') AND a.us < b.us AND a.ms != b.ms AND NOT a.cut
UNION ALL SELECT id, load, rival, 'throughput', printf('MB/s +%.0f%%', 100.0 * rival_bytes_per_s / max(bytes_per_s, 1) - 100)
FROM duel WHERE rival_bytes_per_s > 1.005 * bytes_per_s;

-- Every measurement that a ratio is made of, by name.
CREATE TABLE measure AS
SELECT printf('%s %s %s', scenario, drain, statistic) AS name, us AS value, cut FROM wait
UNION ALL SELECT printf('costly %s %s', run.drain, statistic), us, cut FROM run JOIN wait USING (id)
    WHERE run.scenario = 'attach-sink' AND sink_ns = 1000
UNION ALL SELECT printf('%s %s frames', scenario, drain), frames_per_s, 0 FROM latency
UNION ALL SELECT printf('node %s %s frames', scenario, decoder), nullif(frames_per_s, ''), 0 FROM node_runs
UNION ALL SELECT printf('node %s %s bytes', scenario, decoder), nullif(bytes_per_s, ''), 0 FROM node
UNION ALL SELECT replace(name, '/manual_time', ''), bytes_per_s, 0 FROM throughput
UNION ALL SELECT workload || ' ' || decoder, rate, 0 FROM speed
UNION ALL SELECT workload || ' best peer', max(rate), 0 FROM speed
    WHERE decoder NOT IN ('cat', 'unmux', 'unmux-lines') GROUP BY workload;

CREATE VIEW ratio AS
SELECT above, below, printf('%.0f%%', 100 * value) AS percent,
    CASE WHEN above_cut AND below_cut THEN 'an unknown number of'
        ELSE iif(above_cut, 'at least ', iif(below_cut, 'at most ', '')) || printf(iif(value < 10, '%.2f', '%,d'), value) END AS times
FROM (SELECT a.name AS above, b.name AS below, a.cut AS above_cut, b.cut AS below_cut, 1.0 * a.value / max(b.value, 1) AS value
    FROM measure a, measure b) WHERE value NOT NULL;

CREATE VIEW generated AS
SELECT * FROM (SELECT count(*) AS total, sum(verdict = 'killed') AS killed, sum(verdict = 'equivalent') AS listed
    FROM fuzz_generated WHERE verdict != 'invalid') WHERE total > listed;

CREATE VIEW figure(name, text) AS
SELECT printf('%s %s %s', scenario, drain, statistic), replace(ms, '≥', 'at least') || ' ms' FROM wait
UNION ALL SELECT scenario, printf('%,d connections of `%s`, at %,d ns a frame', connections, workload, sink_ns)
    FROM run WHERE drain = 'timed'
UNION ALL SELECT scenario || ' runs', printf('%d run%s of %,d ms', repeats, iif(repeats > 1, 's', ''), milliseconds)
    FROM run WHERE drain LIKE 'timed%'
UNION ALL SELECT 'probes', printf('%,d', 1000 * samples / milliseconds) FROM latency
UNION ALL SELECT 'default turn', printf('%d µs', turn_us) FROM run WHERE drain = 'timed'
UNION ALL SELECT 'default budget', printf('%d KiB and %,d frames', budget_bytes >> 10, budget_frames)
    FROM latency WHERE drain = 'fair'
UNION ALL SELECT 'comparisons', count(DISTINCT id) FROM duel
UNION ALL SELECT 'lost p99', count(DISTINCT id) FROM loss WHERE statistic = 'p99'
UNION ALL SELECT 'lost throughput', count(DISTINCT id) FROM loss WHERE statistic = 'throughput'
UNION ALL SELECT 'bugs', count(*) FROM fuzz_mutants
UNION ALL SELECT 'bugs found', count(*) FROM fuzz_mutants WHERE libfuzzer_s <= 60 AND afl_s <= 60
UNION ALL SELECT 'slowest libfuzzer', printf('%.0f s', max(libfuzzer_s)) FROM fuzz_mutants WHERE libfuzzer_s <= 60
UNION ALL SELECT 'slowest afl', printf('%.0f s', max(afl_s)) FROM fuzz_mutants WHERE afl_s <= 60
UNION ALL SELECT 'campaign runs', printf('%,d', sum(executions)) FROM campaigns
UNION ALL SELECT 'findings', sum(findings) FROM campaigns
UNION ALL SELECT 'mutants', printf('%,d', total) FROM generated
UNION ALL SELECT 'mutants listed', printf('%,d', listed) FROM generated
UNION ALL SELECT 'mutants killed', printf('%,d of the other %,d (%.1f%%)', killed, total - listed,
    1000 * killed / (total - listed) / 10.0) FROM generated
UNION ALL SELECT 'coverage', printf('%d of the kernel''s %d lines and %d of its %d branches',
    sum(lines - lines_missed), sum(lines), sum(branches - branches_missed), sum(branches))
    FROM fuzz_coverage
UNION ALL SELECT 'proof', group_concat(printf('%d of %d goals on %s', proved, goals, machine), ' and ')
    FROM proof
UNION ALL SELECT 'machine', group_concat(iif(name IN ('date', 'cpu', 'system', 'compiler'), value,
    name || ' ' || value), '; ') FROM machine
UNION ALL SELECT 'fuzz machine', group_concat(iif(name IN ('date', 'cpu', 'system'), value,
    name || ' ' || value), '; ') FROM fuzz_machine;
