-- What nvprof's tables show. Work that has no time is in none of them.

-- name: nvprof_processes
SELECT id, pid, command,
       (SELECT total(calls - timed) FROM kernel_totals WHERE process = id)
           + (SELECT total(calls - timed) FROM copy_totals WHERE process = id) AS untimed,
       EXISTS (SELECT * FROM spans WHERE process = id AND kind = 0)
           OR EXISTS (SELECT * FROM notes WHERE process = id) AS uses_cuda
FROM processes ORDER BY id;

-- name: nvprof_notes
SELECT text FROM notes WHERE process IS :process AND text NOT GLOB 'it forked*' ORDER BY rowid;

-- name: nvprof_prepare
CREATE TEMP TABLE copy_names (direction INTEGER PRIMARY KEY, name TEXT);
INSERT INTO copy_names
    SELECT direction, '[CUDA ' || CASE direction WHEN 255 THEN '' ELSE 'memcpy ' END || name || ']'
    FROM directions;

-- name: nvprof_devices
SELECT number AS device, name FROM devices WHERE process = :process ORDER BY number;

-- name: nvprof_gpu_summary
SELECT text AS symbol, NULL AS name, sum(total_ns) AS total_ns, sum(timed) AS calls,
       min(min_ns) AS min_ns, max(max_ns) AS max_ns
FROM kernel_totals JOIN names ON names.id = name
WHERE process = :process AND timed AND device = coalesce(:device, device) GROUP BY text
UNION ALL
SELECT NULL, coalesce(name, '[CUDA memcpy Unknown]'), sum(total_ns), sum(timed), min(min_ns),
       max(max_ns)
FROM copy_totals LEFT JOIN copy_names USING (direction)
WHERE process = :process AND timed AND device = coalesce(:device, device) GROUP BY name
ORDER BY total_ns DESC;

-- name: nvprof_api_summary
SELECT text AS name, sum(total_ns) AS total_ns, sum(calls) AS calls, min(min_ns) AS min_ns,
       max(max_ns) AS max_ns
FROM call_totals JOIN names ON names.id = call_totals.name
WHERE process = :process GROUP BY text ORDER BY total_ns DESC;

-- name: nvprof_ranges
SELECT thread, domain, name AS range, sum(end_ns - start_ns) AS total_ns, count(*) AS calls,
       min(end_ns - start_ns) AS min_ns, max(end_ns - start_ns) AS max_ns
FROM ranges WHERE process = :process AND kind != 2 AND end_ns NOT NULL
GROUP BY thread, domain, name ORDER BY thread, domain = '', domain, name;

-- name: nvprof_range
SELECT CASE WHEN :domain != '' AND :is_text THEN ' ' ELSE '' END || :range AS name,
       :total_ns AS total_ns, :calls AS calls, :min_ns AS min_ns, :max_ns AS max_ns;

-- name: nvprof_range_work
SELECT text AS symbol, copy_names.name AS name, total_ns, calls, min_ns, max_ns
FROM range_totals LEFT JOIN names ON names.id = label
LEFT JOIN copy_names ON direction = -1 - label
WHERE (process, thread, domain, range_totals.name, is_call) = (:process, :thread, :domain, :range, 0)
ORDER BY total_ns DESC;

-- name: nvprof_range_calls
SELECT text AS name, total_ns, calls, min_ns, max_ns
FROM range_totals JOIN names ON names.id = label
WHERE (process, thread, domain, range_totals.name, is_call) = (:process, :thread, :domain, :range, 1)
ORDER BY total_ns DESC;

-- name: nvprof_index_launches
CREATE INDEX IF NOT EXISTS kernels_by_call ON kernels (process, correlation);

-- name: nvprof_trace
-- The columns are those of traces.c.
WITH labels AS (
    SELECT number, name || ' (' || number || ')' AS label FROM devices WHERE process = :process),
edges (sign, word) AS (VALUES (0, '[Range start] '), (1, '[Range end] '), (2, '[Marker] '))
SELECT start_ns, end_ns - start_ns, printf('(%d %d %d)', grid_x, grid_y, grid_z),
       printf('(%d %d %d)', block_x, block_y, block_z), grid_x, grid_y, grid_z, block_x, block_y,
       block_z, registers, static_shared_bytes, dynamic_shared_bytes, NULL, NULL, NULL, NULL,
       (SELECT label FROM labels WHERE number = device), context, stream, NULL, NULL, NULL, NULL,
       '', correlation, text
FROM kernels JOIN names ON names.id = name
WHERE :with_work AND process = :process AND end_ns NOT NULL
UNION ALL
SELECT start_ns, end_ns - start_ns, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, bytes, CAST(bytes / ((end_ns - start_ns) / 1e9) AS INTEGER),
       (SELECT name FROM memories
        WHERE memory = CASE direction WHEN 255 THEN target_memory ELSE source_memory END),
       (SELECT name FROM memories WHERE memory = target_memory AND direction != 255),
       (SELECT label FROM labels WHERE number = device), context, stream,
       (SELECT label FROM labels WHERE number = source_device), source_context,
       (SELECT label FROM labels WHERE number = target_device), target_context,
       coalesce(name, '[CUDA memcpy Unknown]'), correlation, NULL
FROM copies LEFT JOIN copy_names USING (direction)
WHERE :with_work AND process = :process AND end_ns NOT NULL
UNION ALL
SELECT start_ns, end_ns - start_ns, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, text, correlation,
       (SELECT kernel.text FROM kernels JOIN names AS kernel ON kernel.id = kernels.name
        WHERE (kernels.process, kernels.correlation) = (calls.process, calls.correlation)
            AND graph = 0)
FROM calls JOIN names ON names.id = name WHERE :with_calls AND process = :process
UNION ALL
SELECT CASE sign WHEN 1 THEN end_ns ELSE start_ns END, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, word || name || ' (Domain: ' || coalesce(nullif(domain, ''), '<unnamed>') || ')', NULL,
       NULL
FROM ranges JOIN edges ON (sign = 2) = (kind = 2) AND (sign != 1 OR end_ns NOT NULL)
WHERE :with_calls AND process = :process
ORDER BY 1;
