-- Reads the one figure of google-benchmark's that the report uses, and leaves only that in the file.
CREATE TABLE throughput AS
SELECT json_extract(value, '$.family_index') AS position, json_extract(value, '$.run_name') AS name,
    CAST(json_extract(value, '$.bytes_per_second') AS INTEGER) AS bytes_per_s
FROM json_each(CAST(readfile('build/report/results/throughput.json') AS TEXT), '$.benchmarks')
WHERE json_extract(value, '$.aggregate_name') = 'max' ORDER BY position;

.once build/report/results/throughput.json
SELECT '{"benchmarks": [' || char(10) || group_concat(json_object('family_index', position, 'run_name', name,
    'aggregate_name', 'max', 'bytes_per_second', bytes_per_s), ',' || char(10)) || char(10) || ']}' FROM throughput;
