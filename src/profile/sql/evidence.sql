-- Evidence for the rules. Column names are the keys of a finding's `evidence`.

-- name: kernel_names
-- Of the kernel with that symbol, or else with that id.
SELECT symbol, demangled(symbol) AS name, shortened(demangled(symbol)) AS short_name
FROM (SELECT coalesce(:symbol, (SELECT text FROM names WHERE id = :id)) AS symbol)
WHERE symbol NOT NULL;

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
FROM copy_totals WHERE direction IN (1, 2, 3, 4) GROUP BY direction > 0;

-- name: pageable_copies
SELECT * FROM (
    SELECT sum(calls) AS calls, sum(bytes) AS bytes, sum(total_ns) AS total_ns,
           1e9 * sum(timed_bytes) / sum(total_ns) AS bytes_per_s
    FROM copy_totals WHERE direction IN (1, 2, 3, 4) AND memory = 1 AND is_large)
WHERE total_ns > 0;

-- name: repeated_uploads
-- Arrays that are uploaded equally often are taken to go with the same call. An upload costs the
-- longer of its call and its copy, but a call that waited for kernels does not count. More arrays
-- of one size than turns are batches, seen again in each epoch.
WITH arrays AS (
    SELECT process, max(sighting) AS uploads, max(bytes) AS bytes,
           max(avg(copies.end_ns - copies.start_ns), min(calls.end_ns - calls.start_ns)) AS each_ns
    FROM copies CROSS JOIN repeats USING (process, correlation)
    LEFT JOIN calls USING (process, correlation)
    WHERE direction = 1 AND EXISTS (SELECT * FROM repeats) GROUP BY process, fingerprint)
SELECT count(*) / count(DISTINCT process) AS arrays, uploads,
       sum(bytes) / count(DISTINCT process) AS bytes_per_call,
       sum(each_ns) * (uploads - 1) AS total_ns
FROM (SELECT *, count(*) OVER (PARTITION BY process, bytes) AS alike FROM arrays)
WHERE uploads >= max(4, alike) GROUP BY uploads ORDER BY total_ns DESC LIMIT 3;

-- name: usual_allocation
SELECT bytes FROM allocations GROUP BY bytes ORDER BY count(*) DESC, bytes LIMIT 1;

-- name: call_named
SELECT text AS call FROM calls JOIN names ON names.id = name
WHERE process = :process AND correlation = :correlation ORDER BY start_ns LIMIT 1;

-- name: failures
-- Only calls that do work count: programs probe with the rest. Results 4 and 600 say that CUDA is
-- shutting down and that work is not ready. A program has seen an error if it then asked CUDA for
-- it, stopped with a failure of its own, or tried a failed allocation (result 2) again.
SELECT text AS call, result, sum(calls) AS calls,
       (SELECT kernel.text FROM failed_launches AS launch
        CROSS JOIN calls AS made USING (process, correlation)
        JOIN names AS kernel ON kernel.id = launch.name
        WHERE made.name = failed.name AND made.result = failed.result) AS symbol,
       max(NOT EXISTS (
           SELECT * FROM call_totals AS next JOIN roles AS next_role USING (name)
           WHERE next.process = failed.process AND next.last_ns >= failed.last_ns
               AND (next_role.role = 'error text'
                    OR next_role.role = 'last error' AND next.result = failed.result
                    OR failed.result = 2 AND next.result = 0 AND next_role.role = roles.role))
           AND (roles.role = 'launch' OR exit_status IS 0 OR EXISTS (
               SELECT * FROM call_totals AS next JOIN roles AS next_role USING (name)
               WHERE next.process = failed.process AND next.last_ns > failed.first_ns
                   AND next_role.role IN ('launch', 'copy', 'fill')))) AS is_ignored
FROM call_totals AS failed JOIN names ON names.id = failed.name JOIN roles USING (name)
JOIN processes ON processes.id = process JOIN runs ON runs.id = run
WHERE result NOT IN (0, 4, 600)
    AND roles.role IN ('launch', 'copy', 'fill', 'allocate', 'free', 'pool', 'wait', 'compile')
GROUP BY failed.name, result ORDER BY min(first_ns);

-- name: tiny_grids
-- Blocks of a few threads have a rule of their own, and a library chooses its own launches.
SELECT text AS symbol, max(max_blocks) AS blocks, min(multiprocessors) AS multiprocessors,
       sum(calls) AS calls, sum(total_ns) AS total_ns,
       (SELECT sum(total_ns) FROM kernel_totals) AS all_kernels_ns
FROM kernel_totals JOIN names ON names.id = name JOIN kernel_kinds USING (name)
JOIN device_sizes ON (device_sizes.process, number) = (kernel_totals.process, device)
WHERE threads > 16 AND NOT is_of_library GROUP BY name, threads
HAVING 2 * max(max_blocks) <= min(multiprocessors) AND sum(total_ns) >= 20000 * sum(timed);

-- name: short_blocks
-- A multiprocessor starts a block every 80 ns or so, however little it does.
SELECT text AS symbol, min(min_blocks) AS blocks, sum(timed) AS calls, sum(total_ns) AS total_ns
FROM kernel_totals JOIN names ON names.id = name JOIN kernel_kinds USING (name)
JOIN device_sizes ON (device_sizes.process, number) = (kernel_totals.process, device)
WHERE threads > 16 AND NOT is_of_library AND multiprocessors > 0 GROUP BY name, threads
HAVING min(min_blocks) >= 256 * max(multiprocessors)
    AND total(total_ns) * max(multiprocessors) <= 100.0 * min(min_blocks) * sum(timed);

-- name: few_warps
-- A multiprocessor holds 32 blocks at most, and so half its 64 warps if each block has one. That
-- matters where a block has enough to do for more.
SELECT text AS symbol, threads,
       min(1.0 * max(max_blocks) / min(multiprocessors), 32) * threads / 32 AS warps,
       total(total_ns) / sum(timed) / max(max(max_blocks) / 32.0 / min(multiprocessors), 1) AS block_ns,
       sum(calls) AS calls, sum(total_ns) AS total_ns
FROM kernel_totals JOIN names ON names.id = name JOIN kernel_kinds USING (name)
JOIN device_sizes ON (device_sizes.process, number) = (kernel_totals.process, device)
WHERE threads <= 64 AND NOT is_of_library AND name IN (
    SELECT name FROM site_kernels JOIN sites ON sites.id = site WHERE library = 'triton')
GROUP BY name, threads HAVING warps BETWEEN 1 AND 32 AND block_ns >= 50000;

-- name: chains
SELECT site, chains, round(1.0 * chain_kernels / chains) AS kernels, chain_ns AS total_ns, fusable_ns
FROM line_totals WHERE chains > 0 ORDER BY fusable_ns DESC LIMIT 5;

-- name: plain_products
-- TF32 came with sm_80.
SELECT sum(calls) AS calls, sum(total_ns) AS total_ns
FROM kernel_totals JOIN kernel_kinds USING (name)
JOIN device_sizes ON (device_sizes.process, number) = (kernel_totals.process, device)
WHERE is_plain_product AND architecture >= 80 GROUP BY is_plain_product;

-- name: syncs
-- A line that waits for its own data to be copied is left to the rules about copies.
SELECT site, stalls AS waits, stall_ns, total(stall_ns) OVER () AS all_stalls_ns
FROM line_totals WHERE stalls >= 20 * (SELECT count(*) FROM runs) AND 2 * bulk_copies < stalls
ORDER BY stall_ns DESC LIMIT 5;
