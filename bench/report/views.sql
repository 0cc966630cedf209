-- What the pages and plots select from. Each result file is a table of the same name, the ledger of
-- findings is `ledger`, and `today` holds the name of the kernel's code.

-- The latency benchmark's rows. Those of one `point` ran side by side, and `label` puts it into words.
CREATE TABLE run AS
WITH loaded AS (
    SELECT rowid AS id, *,
        -- A real daemon has no set rate, so it takes that of its simulation.
        (SELECT max(load) FROM runs WHERE scenario = r.scenario AND sink_ns = r.sink_ns
            AND (rate = r.rate OR r.source = 'dockerd')) AS share,
        (SELECT connections FROM runs WHERE rowid >= r.rowid AND connections > 0 ORDER BY rowid) AS busy,
        iif(workload = 'logs', '', printf(' of `%s`', workload)) AS of_workload
    FROM runs r)
SELECT *, json_array(scenario, busy, workload, sink_ns, probe_frames, rate, late_bytes, budget_bytes, milliseconds)
        AS point,
    CASE
        WHEN daemon THEN printf('%s logs at %.0f%% load%s', iif(scenario LIKE '%live', 'live', 'stored'), 100 * share,
            iif(source = 'dockerd', '', ', simulated'))
        WHEN rate > 0 THEN printf('%,d logs at %.0f%% load', busy, 100 * load)
        WHEN late_bytes > 0 THEN printf('a log of %d MiB in memory', late_bytes >> 20)
        WHEN probe_frames > 1 THEN printf('%,d frames beside %,d backlogs', probe_frames, busy) || of_workload
        WHEN scenario = 'snowball' THEN 'a rising load'
        WHEN scenario LIKE 'bursts%' THEN printf('%,d logs in bursts', busy)
        ELSE printf('%,d backlogs', busy) || CASE
            WHEN scenario LIKE 'mixed%' THEN ', some costly'
            WHEN scenario = 'change' THEN ' turn costly'
            WHEN scenario = 'output' THEN ', one slow output'
            WHEN scenario LIKE '%back-pressure' THEN ', ' || replace(scenario, 'no-', 'no ')
            ELSE iif(scenario LIKE 'attach%', ' arrive at once', '') || of_workload
                || iif(sink_ns = 100, '', printf(', %g µs a frame', sink_ns / 1e3)) END
    END AS label
FROM loaded;

-- The Node.js benchmark's rows. Their ids are negative, so that both kinds can share the views below.
CREATE TABLE node_run AS
SELECT -rowid AS id, *,
    CASE WHEN scenario LIKE 'attach%' THEN printf('a process''s first %g s', milliseconds / 1e3)
        WHEN scenario LIKE 'slow-consumer%' THEN printf('%g s of a slow output', milliseconds / 1e3)
        WHEN scenario = 'tiny' THEN 'backlogs of `tiny`' ELSE 'backlogs' END
    || iif(write_ns, printf(', %g µs a write', write_ns / 1e3), '') AS label
FROM node_runs;

-- Every wait. One that the end of a run cut short has no length, so it can enter no ratio.
CREATE TABLE wait AS
WITH timed(id, statistic, us, cut) AS (
    SELECT run.id, key, value, cut_us > 0 AND value >= cut_us
    FROM run, json_each(json_object('p50', p50_us, 'p99', p99_us, 'max', max_us, 'timer', timer_p99_us,
        'p99 low', p99_low_us, 'p99 high', p99_high_us,
        'request p50', request_p50_us, 'request p99', request_p99_us, 'request max', request_max_us))
    UNION ALL SELECT id, 'p50', p50_us, p50_cut FROM node_run
    UNION ALL SELECT id, 'p99', p99_us, p99_cut FROM node_run
    UNION ALL SELECT id, 'max', max_us, max_cut FROM node_run)
SELECT id, statistic, iif(cut, NULL, us) AS us,
    CASE WHEN cut THEN 'never' WHEN us < 100 THEN printf('%.3f', us / 1e3) WHEN us < 1e3 THEN printf('%.2f', us / 1e3)
        WHEN us < 1e4 THEN printf('%.1f', us / 1e3) ELSE printf('%,d', round(us / 1e3)) END AS ms
FROM timed WHERE us != '';
CREATE INDEX wait_by_id ON wait(id, statistic);

-- A row's waits as cells. `waits` is "p50 / p99 / max".
CREATE TABLE shown AS
SELECT *, iif(p50 = 'never', 'never answered', p50 || ' / ' || p99 || ' / ' || longest) AS waits,
    iif(request_p50 = 'never', 'never answered', request_p50 || ' / ' || request_p99 || ' / ' || request_max) AS requests
FROM (SELECT id, max(ms) FILTER (WHERE statistic = 'p50') AS p50, max(ms) FILTER (WHERE statistic = 'p99') AS p99,
        max(ms) FILTER (WHERE statistic = 'max') AS longest, max(ms) FILTER (WHERE statistic = 'timer') AS timer,
        max(ms) FILTER (WHERE statistic = 'p99 low') || ' to ' || max(ms) FILTER (WHERE statistic = 'p99 high') AS spread,
        max(ms) FILTER (WHERE statistic = 'request p50') AS request_p50,
        max(ms) FILTER (WHERE statistic = 'request p99') AS request_p99,
        max(ms) FILTER (WHERE statistic = 'request max') AS request_max
    FROM wait GROUP BY id);

CREATE VIEW result AS
SELECT *, p50 = 'never' OR p50_us > 1e4 AS stalls, CAST(round(peak_kib / 1024.0) AS INTEGER) AS mib,
    iif(cpu_speed IS NULL, NULL,
        printf('%.0f%% (%.0f to %.0f)', 100 * cpu_speed, 100 * cpu_speed_low, 100 * cpu_speed_high)) AS throughput
FROM run JOIN shown USING (id);

CREATE VIEW node_result AS
SELECT *, CAST(round(peak_kib / 1024.0) AS INTEGER) AS mib,
    CASE WHEN speed = '' THEN 'an unknown share' -- the baseline decoded nothing
        WHEN speed NOT NULL THEN printf('%.0f%% (%.0f to %.0f)', 100 * speed, 100 * speed_low, 100 * speed_high) END AS throughput
FROM node_run LEFT JOIN shown USING (id);

-- unmux beside each rival. `gain` is the rival's throughput over ours, where both share a baseline.
CREATE TABLE duel AS
SELECT 'C' AS host, ours.id, ours.label, rival.id AS rival_id, rival.drain AS rival,
    ours.peak_kib AS kib, rival.peak_kib AS rival_kib, rival.cpu_speed / max(ours.cpu_speed, 1e-9) AS gain
FROM run ours JOIN run rival USING (point)
WHERE ours.drain = 'timed' AND rival.drain IN ('greedy', 'capped', 'one-read', 'batched', 'fifo')
    AND ours.scenario NOT LIKE 'speed-%' -- these repeat one case
UNION ALL SELECT 'Node.js', ours.id, ours.label, rival.id, iif(rival.decoder = 'batched', 'batched', 'docker-modem'),
    ours.peak_kib, rival.peak_kib, iif(rival.baseline = ours.baseline, rival.speed / max(nullif(ours.speed, ''), 1e-9), NULL)
FROM node_run ours JOIN node_run rival USING (scenario)
WHERE ours.decoder = 'unmux' AND rival.decoder IN ('docker-modem-1.0.9', 'batched') AND rival.p50_us != '';

-- Each measure of each duel. `factor` is how many times better the rival did: infinite if only it answered.
CREATE TABLE contest AS
SELECT duel.*, a.statistic AS measure, iif(a.us IS NULL AND b.us NOT NULL, 1e999, 1.0 * a.us / b.us) AS factor,
    printf('%s against %s ms', iif(a.us IS NULL, 'never answered', a.ms), b.ms) AS text
FROM duel JOIN wait a USING (id) JOIN wait b ON b.id = rival_id AND b.statistic = a.statistic
WHERE a.statistic IN ('p50', 'p99', 'max', 'request p99')
UNION ALL SELECT *, 'throughput', gain, printf('%.0f%% of the rival''s', 100 / gain) FROM duel WHERE gain > 0
UNION ALL SELECT *, 'memory', 1.0 * kib / rival_kib,
    printf('%.1f against %.1f MiB', kib / 1024.0, rival_kib / 1024.0) FROM duel;

-- The best rival of each case and measure, and whether it won by over 5%.
CREATE TABLE best_rival AS
SELECT host, id, label, measure, rival, text, max(coalesce(factor, 0)) AS factor, max(coalesce(factor, 0)) > 1.05 AS lost,
    instr('p50,p99,max,request p99,throughput,memory', measure) AS position
FROM contest GROUP BY id, measure;

-- Whether `fifo` has a p99 within 1 ms of `timed`'s, for requests and for quiet connections.
CREATE VIEW fifo_case AS
SELECT duel.id, rival_id, label, a.statistic, coalesce(b.us <= a.us + 1e3, b.us NOT NULL) AS enough
FROM duel JOIN wait a USING (id) JOIN wait b ON b.id = rival_id AND b.statistic = a.statistic
WHERE rival = 'fifo' AND a.statistic IN ('p99', 'request p99');

-- Each real daemon's row beside its simulation.
CREATE VIEW twin AS
SELECT real.*, simulated.rate AS simulated_rate, simulated.frames_per_s AS simulated_frames_per_s,
    simulated.waits AS simulated_waits, simulated.stalls AS simulated_stalls
FROM result real JOIN result simulated USING (daemon, scenario, sink_ns, drain)
WHERE real.source = 'dockerd' AND simulated.source = 'simulated';

-- A call is named method/workload/read size/cache.
CREATE VIEW call AS
SELECT position, name, substr(name, 1, instr(name, '/') - 1) AS method, substr(name, instr(name, '/') + 1) AS input, rate
FROM (SELECT position, replace(name, '/manual_time', '') AS name, 1.0 * bytes_per_s AS rate FROM throughput);

CREATE VIEW peer AS
SELECT rowid AS position, workload, decoder, bytes, 1.0 * bytes / nullif(seconds, '') AS rate FROM peers;

CREATE VIEW campaign AS
SELECT *, coalesce(kernel = (SELECT kernel FROM today), false) AS current FROM campaigns;

CREATE VIEW setup AS
SELECT results, min(position) AS position, max(value) FILTER (WHERE name = 'date') AS date,
    max(value) FILTER (WHERE name = 'cpu') || '; ' || max(value) FILTER (WHERE name = 'system') AS machine,
    sum(name = 'kernel' AND value = (SELECT kernel FROM today)) AS current,
    group_concat(iif(name = 'compiler', value, name || ' ' || value), '; ')
        FILTER (WHERE name NOT IN ('date', 'cpu', 'system', 'kernel', 'brief')) AS tools
FROM (SELECT 'make report' AS results, 1 AS position, * FROM machine
    UNION ALL SELECT 'make latency-docker', 2, * FROM docker_machine
    UNION ALL SELECT 'make bench-recipe', 3, * FROM recipe_machine
    UNION ALL SELECT 'make report-fuzz', 4, * FROM fuzz_machine)
GROUP BY results;
