-- Gives results from an earlier release the files and columns that they lack, all empty.
-- A natural join with no rows adds a column only where it is missing.

CREATE TABLE IF NOT EXISTS docker AS SELECT * FROM latency WHERE false;
CREATE TABLE IF NOT EXISTS docker_machine(name, value);
CREATE TABLE IF NOT EXISTS recipe(callback, lines, seconds, peak_kib, requests, p50_ms, p99_ms, max_ms,
    containers, line_ns);
CREATE TABLE IF NOT EXISTS recipe_machine(name, value);
CREATE TABLE IF NOT EXISTS conform(decoder, kind, verdict);
CREATE TABLE IF NOT EXISTS fuzz_generated(file, verdict);

CREATE TABLE no_run(turn_us, cut_us, feeder_late_us, probe_frames, rate, load,
    request_p50_us, request_p99_us, request_max_us,
    baseline, speed, speed_low, speed_high, cpu_speed, cpu_speed_low, cpu_speed_high, source);
CREATE TABLE runs AS
SELECT *, false AS daemon FROM latency NATURAL LEFT JOIN no_run
UNION ALL SELECT *, false FROM sweep NATURAL LEFT JOIN no_run
UNION ALL SELECT *, true FROM docker NATURAL LEFT JOIN no_run;
-- Without the shortest cut wait, take the unanswered probes to be the longest.
UPDATE runs SET cut_us = CASE WHEN unanswered >= samples / 2 THEN p50_us WHEN unanswered >= samples / 100 THEN p99_us
    ELSE max_us END WHERE cut_us IS NULL AND unanswered > 0;

CREATE TABLE no_slice(cut_us);
CREATE TABLE slices AS SELECT * FROM snowball NATURAL LEFT JOIN no_slice;

CREATE TABLE no_node_run(frames_per_s, p50_cut, p99_cut, max_cut, write_ns, turn_ns,
    baseline, speed, speed_low, speed_high);
CREATE TABLE node_runs AS SELECT * FROM node NATURAL LEFT JOIN no_node_run;

CREATE TABLE no_verdict(severity, sent);
CREATE TABLE verdicts AS SELECT * FROM conform NATURAL LEFT JOIN no_verdict;

CREATE TABLE no_campaign(date, lines_percent, branches_percent, bytes, kernel);
CREATE TABLE campaigns AS
SELECT * FROM fuzz_libfuzzer NATURAL LEFT JOIN no_campaign
UNION ALL SELECT * FROM fuzz_afl NATURAL LEFT JOIN no_campaign;
