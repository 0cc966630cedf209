-- The figures and sentences that the pages name in braces. Every judgement is made here, from the
-- results. A statement that finds no results adds no figure: GROUP BY NULL sees to that for totals.
CREATE TABLE figure(name, text);

-- Waits and loads

-- A sweep may repeat the case, and the maximum is that of every run.
INSERT INTO figure
SELECT printf('%s %s', scenario, drain), CASE
    WHEN p50 = 'never' THEN 'is mostly never answered within the run'
    WHEN p99 = 'never' THEN printf('waits %s ms at p50, and at p99 is never answered within the run', p50)
    WHEN worst = 'never' THEN printf('waits %s ms at p99, and at worst is never answered within the run', p99)
    ELSE printf('waits %s ms at p99 and %s ms at most', p99, worst) END
FROM (SELECT *, first_value(longest) OVER (PARTITION BY label, drain ORDER BY longest = 'never' DESC, max_us DESC) AS worst
    FROM result)
WHERE scenario = 'attach';

INSERT INTO figure
SELECT printf('rate %d %s', rate, drain), iif(p50 = 'never', 'never answered', p50 || ' ms') FROM result WHERE scenario = 'rate'
UNION ALL SELECT printf('rate %d', rate), printf('%.0f%%', 100 * load) FROM run WHERE scenario = 'rate'
UNION ALL SELECT 'rate', printf('%d connections whose sink takes %g µs a frame', connections, sink_ns / 1e3)
    FROM run WHERE scenario = 'rate'
UNION ALL SELECT 'attach', printf('%,d', connections) FROM run WHERE scenario = 'attach' AND drain = 'timed'
UNION ALL SELECT 'default turn', printf('%d µs', turn_us) FROM run WHERE drain = 'timed'
UNION ALL SELECT 'default budget', printf('%d KiB and %,d frames', budget_bytes >> 10, budget_frames)
    FROM latency WHERE drain = 'fair'
UNION ALL SELECT 'noise', printf('%.1f ms', max(feeder_late_us) / 1e3) FROM run
    WHERE drain = 'timed' AND feeder_late_us NOT NULL GROUP BY NULL;

INSERT INTO figure
SELECT 'cliff ' || drain, CASE
    WHEN NOT max(stalls) THEN printf('does not stall, up to %.0f%% load', 100 * max(load))
    WHEN min(load) = min(load) FILTER (WHERE stalls) THEN printf('stalls even at %.0f%% load', 100 * min(load))
    ELSE printf('first stalls at %.0f%% load', 100 * min(load) FILTER (WHERE stalls)) END
FROM result WHERE scenario = 'rate' GROUP BY drain;

INSERT INTO figure
SELECT 'greedy is fine', coalesce(
    'Up to ' || CAST(round(100 * max(load) FILTER (WHERE load < coalesce(behind, 1e999))) AS INTEGER)
        || '% load a greedy loop will do: `capped`''s p99 is at most 1 ms longer than `timed`''s.',
    'Even at the lightest load, `capped`''s p99 is over 1 ms longer than `timed`''s.')
FROM run, (SELECT min(a.load) AS behind FROM result a JOIN result b USING (point) WHERE a.scenario = 'rate'
    AND a.drain = 'capped' AND b.drain = 'timed' AND (a.p99 = 'never' OR a.p99_us > b.p99_us + 1e3))
WHERE scenario = 'rate' GROUP BY NULL;

-- A real daemon

INSERT INTO figure
SELECT 'daemon', printf('%d connections', max(connections)) FROM twin GROUP BY NULL;

INSERT INTO figure
SELECT 'agreement', printf('With dockerd, `greedy` stalls in %d of these %d cases. The simulation agrees in %s.',
        sum(stalls), count(*), iif(min(stalls = simulated_stalls), 'each', sum(stalls = simulated_stalls)))
    || coalesce(group_concat(printf(' On %s, %s.', label, reason), '') FILTER (WHERE stalls != simulated_stalls), '')
FROM (SELECT *, CASE
        WHEN stalls AND frames_per_s > 1.2 * simulated_frames_per_s
            OR NOT stalls AND frames_per_s < 0.8 * simulated_frames_per_s
        THEN printf('the daemon gave %,d lines a second, and the simulation %,d', frames_per_s, simulated_frames_per_s)
        ELSE 'the rates do not explain it, but a daemon sends in bursts and the simulation evenly' END AS reason
    FROM twin WHERE drain = 'greedy')
GROUP BY NULL;

INSERT INTO figure
SELECT 'recipe', printf('With %d stored logs at %g µs a line, a request has a p99 of %.1f ms and a max of %.1f. With a greedy '
        || 'callback they are %,d and %,d, so the p99 is %.1f times as long. The recipe needs %.1f MiB, and %.1f for a tenth '
        || 'of the lines.', ours.containers, ours.line_ns / 1e3, ours.p99_ms, ours.max_ms, round(greedy.p99_ms),
    round(greedy.max_ms), 1.0 * greedy.p99_ms / ours.p99_ms, ours.peak_kib / 1024.0, tenth.peak_kib / 1024.0)
FROM recipe ours JOIN recipe greedy USING (lines) JOIN recipe tenth ON tenth.lines < ours.lines
WHERE ours.callback = 'yielding' AND greedy.callback = 'greedy' AND tenth.callback = 'yielding';

-- Throughput

CREATE VIEW repeat AS
SELECT *, round(100 * cpu_speed) AS points FROM result WHERE scenario LIKE 'speed-%' AND drain = 'timed';

INSERT INTO figure
SELECT 'speed', iif(min(points) = max(points), printf('%d%%', min(points)), printf('%d%% to %d%%', min(points), max(points)))
    FROM repeat GROUP BY NULL
UNION ALL SELECT 'speed case', label FROM repeat
UNION ALL SELECT 'repeats', group_concat(throughput, ', ') FROM repeat
UNION ALL SELECT 'spread', printf(iif(max(cpu_speed) - min(cpu_speed) <= 0.05, 'They lie within %.1f points of each other.',
        'They spread over %.1f points, so this machine cannot give the figure to within 5.'),
    100 * (max(cpu_speed) - min(cpu_speed))) FROM repeat GROUP BY NULL;

CREATE TABLE speed AS
SELECT name, rate FROM call
UNION ALL SELECT workload || ' ' || decoder, rate FROM peer
UNION ALL SELECT workload || ' best peer', max(rate) FROM peer
    WHERE decoder NOT IN ('cat', 'unmux', 'unmux-lines') GROUP BY workload;

INSERT INTO figure
SELECT a.name || ' over ' || b.name, printf(iif(a.rate / b.rate < 10, '%.2f', '%,d'), a.rate / b.rate)
FROM speed a, speed b WHERE a.rate / b.rate NOT NULL;

-- The FIFO

INSERT INTO figure
SELECT 'fifo', printf('Of the %d cases that ran both, `fifo`''s p99 is at most 1 ms longer than `timed`''s in %d for '
        || 'requests, and in %d for quiet connections. ', cases, requests, quiet) || CASE
    WHEN 2 * requests <= cases AND 2 * quiet <= cases THEN 'So the queue mostly buys a shorter wait for both.'
    WHEN 2 * requests <= cases THEN 'So what the queue mostly buys is quicker requests.'
    WHEN requests > quiet THEN 'So the FIFO is mostly enough if only requests must stay quick, and what the queue '
        || 'buys above all is the quiet connections'' wait.'
    ELSE 'So the FIFO is mostly enough for both.' END
FROM (SELECT count(DISTINCT id) AS cases, sum(enough AND statistic = 'request p99') AS requests,
    sum(enough AND statistic = 'p99') AS quiet FROM fifo_case GROUP BY NULL);

INSERT INTO figure
SELECT 'fifo is enough', coalesce(
    'In the picture''s case it is enough for both up to '
        || CAST(round(100 * max(load) FILTER (WHERE load < coalesce(behind, 1e999))) AS INTEGER) || '% load.',
    'In the picture''s case it is not enough for both even at the lightest load.')
FROM run, (SELECT min(load) AS behind FROM fifo_case JOIN run USING (id) WHERE scenario = 'rate' AND NOT enough)
WHERE scenario = 'rate' AND drain = 'fifo' GROUP BY NULL;

-- Node.js

INSERT INTO figure
SELECT printf('node %s %s', scenario, decoder), waits || iif(p50 = 'never', '', ' ms') FROM node_result
UNION ALL SELECT printf('node %s %s throughput', scenario, decoder), throughput FROM node_result
UNION ALL SELECT 'node cause', iif(speed < 1, 'It is behind because it polls the loop more often, and copies its input into '
    || 'WebAssembly to decode it.', '') FROM node_result WHERE scenario = 'backlog' AND decoder = 'unmux';

-- Fuzzing and proof

INSERT INTO figure
SELECT 'campaigns', printf('Fuzzing campaigns have made %,d runs, each on one input, most of them short. ', sum(executions)) || iif(max(current),
    printf('Of those, %,d were on today''s code, %,d of them on the queue; they decoded %,d MB, and %d failed.',
        sum(current * executions), sum(current * executions * (target = 'queue')), sum(current * bytes) / 1e6,
        sum(current * findings)),
    'None was on today''s code.')
FROM campaign GROUP BY NULL;

INSERT INTO figure
SELECT 'findings', printf('%d findings: %d in the library and %d in a check. Still open: %d', count(*),
    total(cause = 'kernel'), total(cause = 'check'), total(coalesce(test, '') = '')) FROM ledger;

INSERT INTO figure
SELECT 'coverage', printf('%,d of the library''s %,d lines, and %,d of %,d branches', sum(lines - lines_missed),
    sum(lines), sum(branches - branches_missed), sum(branches)) FROM fuzz_coverage GROUP BY NULL;

INSERT INTO figure
SELECT 'mutants', printf('Of %,d mechanical changes to it, they catch %.1f%%, and with the tests %.1f%%; %,d more are listed '
    || 'as equivalent', killable, 1000 * killed / killable / 10.0, 1000 * (killed + caught) / killable / 10.0, listed)
FROM (SELECT sum(verdict = 'killed') AS killed, sum(verdict = 'caught') AS caught, sum(verdict = 'equivalent') AS listed,
    sum(verdict IN ('killed', 'caught', 'survived')) AS killable FROM fuzz_generated) WHERE killable > 0;

INSERT INTO figure
SELECT 'bugs', printf('%d of %d', sum(libfuzzer_s <= 60 AND afl_s <= 60), count(*)) FROM fuzz_mutants GROUP BY NULL
UNION ALL SELECT 'proof', group_concat(printf('%d of %d goals on %s', proved, goals, machine), ' and ') FROM proof;

-- Where and when

INSERT INTO figure
SELECT 'machine', group_concat(machine, ', and on ') FROM (SELECT DISTINCT machine FROM setup WHERE position < 4)
UNION ALL SELECT 'code', CASE WHEN min(current) THEN 'today''s code' WHEN max(current) THEN 'earlier code, in part'
    ELSE 'earlier code' END FROM setup WHERE position < 4;

CREATE INDEX figure_by_name ON figure(name);
