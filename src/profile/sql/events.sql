-- Records in the order of time.

-- name: phase_processes
SELECT id, run FROM processes;

-- name: name_of
SELECT text FROM names WHERE id = :name;

-- name: phase_events
-- The fields of analyse/events.h. What Numba has compiled is loaded as a library.
SELECT start_ns, CASE WHEN graph THEN 6 ELSE 5 END, end_ns, process, name, correlation, site
FROM kernels LEFT JOIN call_sites USING (process, correlation) WHERE end_ns NOT NULL
UNION ALL
SELECT start_ns, CASE WHEN direction IN (1, 2, 3, 4, 9) THEN 7 ELSE 8 END, end_ns, process,
       2 * (direction = 2 AND bytes <= 4096) + (1 IN (source_memory, target_memory)), correlation,
       site
FROM copies LEFT JOIN call_sites USING (process, correlation) WHERE end_ns NOT NULL
UNION ALL
SELECT start_ns, kind, end_ns, process, 0, 0, 0 FROM spans WHERE kind BETWEEN 0 AND 4
UNION ALL
SELECT start_ns,
       CASE WHEN kind = 1 AND site IN (SELECT id FROM sites WHERE library = 'numba') THEN 13
            ELSE kind END,
       end_ns, process, 0, correlation, site
FROM phase_calls LEFT JOIN call_sites USING (process, correlation)
ORDER BY 1;

-- name: trace_origin
SELECT coalesce(min(start_ns), 0) FROM runs;

-- name: trace_processes
SELECT id, pid, rank, command FROM processes;

-- name: trace_work
SELECT process, start_ns, end_ns, correlation, device, stream, text, NULL, grid_x, grid_y, grid_z,
       block_x, block_y, block_z, registers, static_shared_bytes + dynamic_shared_bytes, site
FROM kernels JOIN names ON names.id = name LEFT JOIN call_sites USING (process, correlation)
WHERE end_ns NOT NULL
UNION ALL
SELECT process, start_ns, end_ns, correlation, device, stream, coalesce(name, 'Unknown'), bytes, 0,
       0, 0, 0, 0, 0, 0, 0, site
FROM copies LEFT JOIN directions USING (direction) LEFT JOIN call_sites USING (process, correlation)
WHERE end_ns NOT NULL
ORDER BY 1, 5, 6, 2;

-- name: trace_calls
SELECT process, start_ns, end_ns, correlation, thread, text, result,
       coalesce(role IN ('launch', 'copy', 'fill'), 0), site
FROM calls CROSS JOIN names ON names.id = calls.name LEFT JOIN roles USING (name)
LEFT JOIN call_sites USING (process, correlation);

-- name: trace_ranges
SELECT process, start_ns, end_ns, kind, thread, name, domain FROM ranges WHERE end_ns NOT NULL
ORDER BY start_ns, end_ns DESC;
