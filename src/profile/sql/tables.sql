-- The tables of `warpwatch profile`. Column names are the result's keys.

-- name: runs
SELECT id, command, start_ns, end_ns, exit_status, signal FROM runs ORDER BY id;

-- name: kernels
SELECT names.text AS symbol, sum(calls) AS calls,
       CASE WHEN sum(timed) THEN sum(total_ns) END AS total_ns,
       total(total_ns) / nullif(sum(timed), 0) AS mean_ns, min(min_ns) AS min_ns,
       max(max_ns) AS max_ns, min(min_blocks) AS min_blocks, max(max_blocks) AS max_blocks,
       min(threads) AS min_threads, max(threads) AS max_threads, sum(graph_calls) AS graph_calls,
       sum(calls - timed) AS untimed_calls, demangled(names.text) AS name,
       shortened(demangled(names.text)) AS short_name
FROM kernel_totals JOIN names ON names.id = kernel_totals.name
GROUP BY kernel_totals.name ORDER BY total_ns DESC, symbol;

-- name: copies
SELECT coalesce(directions.name, 'Unknown') AS name, lower(memories.name) AS memory,
       sum(calls) AS calls, CASE WHEN sum(timed) THEN sum(total_ns) END AS total_ns,
       total(total_ns) / nullif(sum(timed), 0) AS mean_ns, min(min_ns) AS min_ns,
       max(max_ns) AS max_ns, sum(bytes) AS bytes,
       1e9 * sum(timed_bytes) / nullif(sum(total_ns), 0) AS bytes_per_s,
       sum(calls - timed) AS untimed_calls
FROM copy_totals LEFT JOIN directions USING (direction) JOIN memories USING (memory)
GROUP BY direction, memory ORDER BY total_ns DESC, name;

-- name: api
-- Result 600 answers a query: the work is not ready. The runtime makes its context inside one of
-- its first calls.
WITH contexts AS (
    SELECT name, sum(spans.end_ns - spans.start_ns) AS startup_ns
    FROM spans CROSS JOIN calls USING (process)
    WHERE kind = 0 AND correlation < 10000 AND spans.end_ns - spans.start_ns > 1000000
        AND calls.start_ns <= spans.start_ns AND calls.end_ns >= spans.end_ns
    GROUP BY name)
SELECT names.text AS name, sum(calls) AS calls, sum(total_ns) AS total_ns,
       total(total_ns) / sum(calls) AS mean_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns,
       sum(calls * (result NOT IN (0, 600) AND role IS NOT 'last error')) AS failed_calls,
       coalesce(startup_ns, 0) AS startup_ns
FROM call_totals JOIN names ON names.id = call_totals.name LEFT JOIN roles USING (name)
LEFT JOIN contexts ON contexts.name = call_totals.name
GROUP BY call_totals.name ORDER BY total_ns DESC, names.text;

-- name: ranges
SELECT name, nullif(domain, '') AS domain, count(*) AS calls, sum(end_ns - start_ns) AS total_ns,
       avg(end_ns - start_ns) AS mean_ns, min(end_ns - start_ns) AS min_ns,
       max(end_ns - start_ns) AS max_ns,
       sum((SELECT coalesce(sum(duration_ns), 0) FROM requests
            WHERE (requests.process, requests.thread) = (ranges.process, ranges.thread)
                AND asked_ns BETWEEN start_ns AND end_ns)) AS gpu_ns
FROM ranges WHERE kind != 2 AND end_ns NOT NULL
GROUP BY domain, name ORDER BY total_ns DESC, name LIMIT :limit;

-- name: kernels_without_call
SELECT 'CUPTI tied ' || missed || ' of the kernels to no launch call, so they are in no NVTX '
       || 'range''s GPU time'
FROM (SELECT (SELECT coalesce(sum(timed), 0) FROM kernel_totals)
          - (SELECT count(*) FROM (SELECT record FROM requests WHERE record > 0 GROUP BY record))
          AS missed)
WHERE missed > 0;

-- name: unclosed_ranges
SELECT count(*) || ' NVTX range' || CASE count(*) WHEN 1 THEN ' was' ELSE 's were' END
       || ' never closed, and not counted'
FROM ranges WHERE end_ns IS NULL GROUP BY end_ns;

-- name: has_records
SELECT EXISTS (SELECT * FROM call_totals) OR EXISTS (SELECT * FROM kernel_totals)
    OR EXISTS (SELECT * FROM copy_totals);

-- name: streams
SELECT pid, device, devices.name AS device_name, stream, sum(kernels) AS kernels,
       sum(kernel_ns) AS kernel_ns, sum(copies) AS copies, sum(copy_ns) AS copy_ns
FROM (SELECT process, device, stream, calls AS kernels, total_ns AS kernel_ns, 0 AS copies,
             0 AS copy_ns FROM kernel_totals
      UNION ALL SELECT process, device, stream, 0, 0, calls, total_ns FROM copy_totals) AS work
JOIN processes ON processes.id = work.process
LEFT JOIN devices ON devices.process = work.process AND number = device
GROUP BY work.process, device, stream ORDER BY sum(kernel_ns + copy_ns) DESC;

-- name: devices
-- Each process numbers the devices that it may see in its own way.
SELECT host, min(device) AS device, devices.name AS name, uuid, sum(kernels) AS kernels,
       sum(kernel_ns) AS kernel_ns, sum(copies) AS copies, sum(copy_ns) AS copy_ns
FROM (SELECT process, device, calls AS kernels, total_ns AS kernel_ns, 0 AS copies, 0 AS copy_ns
      FROM kernel_totals
      UNION ALL SELECT process, device, 0, 0, calls, total_ns FROM copy_totals) AS work
JOIN processes ON processes.id = work.process
LEFT JOIN devices ON devices.process = work.process AND number = device
GROUP BY host, coalesce(uuid, device), devices.name ORDER BY host, device;

-- name: processes
SELECT pid, rank, host, command, dropped_records,
       (SELECT coalesce(sum(calls), 0) FROM kernel_totals WHERE process = id) AS kernels,
       (SELECT coalesce(sum(total_ns), 0) FROM kernel_totals WHERE process = id) AS kernel_ns,
       (SELECT coalesce(sum(calls), 0) FROM copy_totals WHERE process = id) AS copies,
       (SELECT coalesce(sum(total_ns), 0) FROM copy_totals WHERE process = id) AS copy_ns
FROM processes
-- A launcher may start CUDA only to count the GPUs.
WHERE rank NOT NULL OR kernels OR copies ORDER BY rank, id;

-- name: imbalance
WITH ranks AS (
    SELECT rank, total(total_ns) AS kernel_ns
    FROM processes LEFT JOIN kernel_totals ON process = id WHERE rank NOT NULL GROUP BY rank)
SELECT * FROM (
    SELECT count(*) AS ranks, avg(kernel_ns) AS mean_kernel_ns, max(kernel_ns) AS max_kernel_ns,
           min(kernel_ns) AS min_kernel_ns, max(kernel_ns) / nullif(avg(kernel_ns), 0) AS ratio,
           (SELECT rank FROM ranks ORDER BY kernel_ns DESC, rank) AS slowest_rank
    FROM ranks)
WHERE ranks > 1 AND ranks = (
    SELECT count(*) FROM (SELECT DISTINCT rank, run FROM processes WHERE rank NOT NULL));

-- name: dropped_records
-- A note about a whole run says that it could not be recorded, or that nvprof recorded it.
SELECT CASE WHEN count(*) = count(dropped_records)
                AND NOT EXISTS (SELECT * FROM notes WHERE process IS NULL)
            THEN coalesce(sum(dropped_records), 0) END AS dropped_records
FROM processes;

-- name: notes
SELECT CASE WHEN pid IS NULL THEN '' ELSE 'process ' || pid || ': ' END || text AS text
FROM notes LEFT JOIN processes ON processes.id = process ORDER BY notes.rowid;
-- Of several files.
SELECT 'rank ' || rank || ' is in ' || count(DISTINCT run) || ' of the files, which are '
       || 'probably of different jobs; no imbalance is shown'
FROM processes WHERE rank NOT NULL GROUP BY rank HAVING count(DISTINCT run) > 1
UNION ALL
SELECT * FROM (
    SELECT 'this is ' || count(DISTINCT rank) || ' of the job''s ' || max(rank_count) || ' ranks'
    FROM processes WHERE rank NOT NULL GROUP BY rank NOT NULL
    HAVING count(DISTINCT rank) BETWEEN 2 AND max(rank_count) - 1)
UNION ALL
SELECT coalesce('rank ' || (SELECT min(rank) FROM processes WHERE run = runs.id), command)
       || coalesce(' was ended by signal ' || signal, ' exited with status ' || exit_status)
FROM runs WHERE (exit_status OR signal) AND (SELECT count(*) FROM runs) > 1;
SELECT untimed || ' of the ' || kind || ' had not finished when a kernel faulted or the process '
       || 'ended, or CUPTI lost their times; they are counted, but have no time'
FROM (SELECT sum(calls - timed) AS untimed, 'kernels' AS kind FROM kernel_totals
      UNION ALL SELECT sum(calls - timed), 'copies' FROM copy_totals)
WHERE untimed > 0;
