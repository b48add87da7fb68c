-- Evidence for the rules. Column names are the keys of a finding's `evidence`.

-- name: tiny_blocks
-- One short launch of a single thread is housekeeping.
SELECT text AS symbol, threads, max(max_blocks) AS blocks, sum(calls) AS calls,
       sum(total_ns) AS total_ns
FROM kernel_totals JOIN names ON names.id = name
WHERE threads <= 16 GROUP BY name, threads
HAVING (max(max_blocks) >= 32 OR sum(total_ns) >= 1000000 * sum(timed))
    AND sum(total_ns) > 0.05 * (SELECT sum(total_ns) FROM kernel_totals)
ORDER BY total_ns DESC;

-- name: host_copies
SELECT sum(calls) AS calls, sum(bytes) AS bytes, sum(total_ns) AS total_ns
FROM copy_totals WHERE direction IN (1, 2, 3, 4) HAVING count(*);

-- name: pageable_copies
SELECT * FROM (
    SELECT sum(calls) AS calls, sum(bytes) AS bytes, sum(total_ns) AS total_ns,
           1e9 * sum(timed_bytes) / sum(total_ns) AS bytes_per_s
    FROM copy_totals WHERE direction IN (1, 2, 3, 4) AND memory = 1 AND is_large)
WHERE total_ns > 0;

-- name: repeated_uploads
-- Arrays that are uploaded equally often are taken to go with the same call. An upload costs the
-- longer of its call and its copy, but a call that waited for kernels does not count.
WITH arrays AS (
    SELECT process, max(sighting) AS uploads, max(bytes) AS bytes,
           max(avg(copies.end_ns - copies.start_ns), min(calls.end_ns - calls.start_ns)) AS each_ns
    FROM copies CROSS JOIN repeats USING (process, correlation)
    LEFT JOIN calls USING (process, correlation)
    WHERE direction = 1 AND EXISTS (SELECT * FROM repeats) GROUP BY process, fingerprint)
SELECT count(*) / count(DISTINCT process) AS arrays, uploads,
       sum(bytes) / count(DISTINCT process) AS bytes_per_call,
       sum(each_ns) * (uploads - 1) AS total_ns
FROM arrays WHERE uploads >= 4 GROUP BY uploads ORDER BY total_ns DESC LIMIT 3;

-- name: usual_allocation
SELECT bytes, count(*) AS calls FROM allocations GROUP BY bytes ORDER BY calls DESC, bytes LIMIT 1;

-- name: call_named
SELECT text FROM calls JOIN names ON names.id = name
WHERE process = :process AND correlation = :correlation ORDER BY start_ns LIMIT 1;

-- name: ignored_failures
-- Only calls that do work count: programs probe with the rest. Results 4 and 600 say that CUDA is
-- shutting down and that work is not ready. A program that went on to ask for the error saw it.
SELECT text AS call, result, sum(calls) AS calls,
       (SELECT kernel.text FROM failed_launches AS launch
        CROSS JOIN calls AS made USING (process, correlation)
        JOIN names AS kernel ON kernel.id = launch.name
        WHERE made.name = failed.name AND made.result = failed.result) AS symbol
FROM call_totals AS failed JOIN names ON names.id = failed.name JOIN roles USING (name)
WHERE result NOT IN (0, 4, 600)
    AND role IN ('launch', 'copy', 'fill', 'allocate', 'free', 'pool', 'wait', 'compile')
    AND NOT EXISTS (
        SELECT * FROM call_totals AS asked JOIN roles AS asking USING (name)
        WHERE asked.process = failed.process AND asked.last_ns >= failed.last_ns
            AND (asking.role = 'error text'
                 OR asking.role = 'last error' AND asked.result = failed.result))
GROUP BY failed.name, result ORDER BY min(first_ns);
