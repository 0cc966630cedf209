-- Gives results from an earlier release the files and columns that they lack, all empty.
-- A natural join with no rows adds a column only where it is missing.

CREATE TABLE IF NOT EXISTS conform(decoder, kind, verdict);
CREATE TABLE IF NOT EXISTS fuzz_generated(verdict);

CREATE TABLE no_run(turn_us, cut_us, feeder_late_us);
CREATE TABLE runs AS
SELECT * FROM latency NATURAL LEFT JOIN no_run UNION ALL SELECT * FROM sweep NATURAL LEFT JOIN no_run;
-- Without the shortest cut wait, any wait of a run that left probes unanswered may be a lower bound.
UPDATE runs SET cut_us = unanswered > 0 WHERE cut_us IS NULL;

CREATE TABLE no_slice(cut_us);
CREATE TABLE slices AS SELECT * FROM snowball NATURAL LEFT JOIN no_slice;

CREATE TABLE no_node_run(frames_per_s, p50_cut, p99_cut, max_cut, write_ns, turn_ns);
CREATE TABLE node_runs AS SELECT * FROM node NATURAL LEFT JOIN no_node_run;
