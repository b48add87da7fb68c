-- The records of the page's timeline. Each row is a lane's process, kind (lanes.c's lane_kind) and
-- two numbers, and then a start, an end and a label.

-- name: lane_records
SELECT process, 0, 0, 0, start_ns, end_ns, kind FROM spans;
SELECT process, 2, thread, 0, start_ns, end_ns, name FROM calls;
SELECT process, 3, device, stream, start_ns, end_ns, name FROM kernels WHERE end_ns NOT NULL;
SELECT process, 4, device, stream, start_ns, end_ns, direction FROM copies WHERE end_ns NOT NULL;

-- name: lane_ranges
SELECT process, 1, thread, 0, start_ns, end_ns, rowid FROM ranges WHERE end_ns NOT NULL
ORDER BY process, thread, start_ns, end_ns DESC;

-- name: lane_process
SELECT pid, rank, start_ns FROM processes JOIN runs ON runs.id = run WHERE processes.id = :process;

-- name: lane_range_name
SELECT CASE domain WHEN '' THEN name ELSE domain || ': ' || name END
FROM ranges WHERE rowid = :name;

-- name: lane_kernel_name
SELECT shortened(demangled(text)) FROM names WHERE id = :name;

-- name: lane_copy_name
SELECT name FROM directions WHERE direction = :name;

-- name: lane_span_name
SELECT CASE :name WHEN 0 THEN 'start-up' WHEN 1 THEN 'loading' WHEN 2 THEN 'profiler'
                  WHEN 3 THEN 'paused' WHEN 4 THEN 'exit' ELSE 'other' END;
