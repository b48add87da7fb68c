-- Totals from which the tables and most rules are read. Adding each row to its total takes one
-- pass, where GROUP BY would sort every record.

-- name: has_impossible_times
-- Within these bounds, which reach the year 2112, the difference of two times fits in 64 bits.
-- store/totals.c holds the calls to the same.
SELECT EXISTS (
    SELECT * FROM (SELECT start_ns, end_ns FROM runs UNION ALL SELECT start_ns, end_ns FROM spans
                   UNION ALL SELECT start_ns, end_ns FROM kernels
                   UNION ALL SELECT start_ns, end_ns FROM copies
                   UNION ALL SELECT start_ns, end_ns FROM ranges)
    WHERE start_ns NOT BETWEEN -4500000000000000000 AND 4500000000000000000
        OR end_ns NOT BETWEEN -4500000000000000000 AND 4500000000000000000);

-- name: make_totals
CREATE TEMP TABLE kernel_totals (
    process, name, threads, device, stream, calls, timed, total_ns, min_ns, max_ns, graph_calls,
    min_blocks, max_blocks, PRIMARY KEY (process, name, threads, device, stream)) WITHOUT ROWID;

-- `memory` is the kind of host memory in a copy that has any: 1 pageable, 2 pinned, 5 managed.
CREATE TEMP TABLE copy_totals (
    process, direction, memory, is_large, device, stream, calls, timed, total_ns, min_ns, max_ns,
    bytes, timed_bytes,
    PRIMARY KEY (process, direction, memory, is_large, device, stream)) WITHOUT ROWID;
INSERT INTO copy_totals
    SELECT process, direction,
           CASE WHEN 1 IN (source_memory, target_memory) THEN 1
                WHEN 2 IN (source_memory, target_memory) THEN 2
                WHEN 5 IN (source_memory, target_memory) THEN 5 ELSE 3 END,
           bytes >= 1048576, device, stream, 1, end_ns NOT NULL, coalesce(end_ns - start_ns, 0),
           end_ns - start_ns, end_ns - start_ns, bytes, bytes * (end_ns NOT NULL)
    FROM copies WHERE true
    ON CONFLICT (process, direction, memory, is_large, device, stream) DO UPDATE SET
        calls = calls + 1, timed = timed + excluded.timed, total_ns = total_ns + excluded.total_ns,
        min_ns = coalesce(min(min_ns, excluded.min_ns), min_ns, excluded.min_ns),
        max_ns = coalesce(max(max_ns, excluded.max_ns), max_ns, excluded.max_ns),
        bytes = bytes + excluded.bytes, timed_bytes = timed_bytes + excluded.timed_bytes;

CREATE TEMP TABLE call_totals (
    process, name, result, calls, total_ns, min_ns, max_ns, first_ns, last_ns,
    PRIMARY KEY (process, name, result)) WITHOUT ROWID;

-- The few calls that begin a phase, as an event_kind of analyse/events.h.
CREATE TEMP TABLE phase_calls (process, correlation, kind, start_ns, end_ns);

-- What a call does, from its name.
CREATE TEMP TABLE roles (name INTEGER PRIMARY KEY, role TEXT);
INSERT INTO roles SELECT * FROM (
    SELECT id, CASE
        WHEN text GLOB 'cu*Launch*Kernel*' OR text GLOB 'cu*GraphLaunch' THEN 'launch'
        WHEN text GLOB 'cuMemcpy*' OR text GLOB 'cudaMemcpy*' THEN 'copy'
        WHEN text GLOB 'cu*AllocAsync' OR text GLOB 'cu*FromPoolAsync'
            OR text IN ('cudaMallocAsync', 'cudaFreeAsync', 'cuMemFreeAsync') THEN 'pool'
        WHEN text GLOB 'cudaMalloc*' OR text GLOB 'cuMemAlloc*' OR text GLOB 'cu*HostAlloc'
            OR text GLOB 'cu*HostRegister' OR text = 'cuMemCreate' THEN 'allocate'
        WHEN text GLOB 'cudaFree*' OR text GLOB 'cuMemFree*' OR text GLOB 'cu*HostUnregister'
            OR text = 'cuMemRelease' THEN 'free'
        WHEN text GLOB 'cuModuleLoad*' OR text GLOB 'cuLink*' THEN 'compile'
        WHEN text GLOB 'cu*LibraryLoad*' OR text IN ('cuModuleGetFunction', 'cuLibraryGetKernel',
            'cuKernelGetFunction', 'cuLibraryGetModule') THEN 'load'
        WHEN text GLOB 'cu*Synchronize' THEN 'wait'
        WHEN text GLOB 'cu*Memset*' THEN 'fill'
        WHEN text GLOB 'cuda*LastError' THEN 'last error'
        WHEN text GLOB 'cu*GetErrorString' OR text GLOB 'cu*GetErrorName' THEN 'error text'
        END AS role
    FROM names) WHERE role NOT NULL;

-- name: kernels_for_totals
SELECT process, name, block_x * block_y * block_z, device, stream, end_ns - start_ns, graph,
       grid_x * grid_y * grid_z
FROM kernels;

-- name: add_kernel_total
INSERT INTO kernel_totals VALUES (
    :process, :name, :threads, :device, :stream, :calls, :timed, :total_ns,
    CASE WHEN :timed THEN :min_ns END, CASE WHEN :timed THEN :max_ns END, :graph_calls, :min_blocks,
    :max_blocks)
    ON CONFLICT (process, name, threads, device, stream) DO UPDATE SET
        calls = calls + :calls, timed = timed + :timed, total_ns = total_ns + :total_ns,
        min_ns = coalesce(min(min_ns, excluded.min_ns), min_ns, excluded.min_ns),
        max_ns = coalesce(max(max_ns, excluded.max_ns), max_ns, excluded.max_ns),
        graph_calls = graph_calls + :graph_calls, min_blocks = min(min_blocks, :min_blocks),
        max_blocks = max(max_blocks, :max_blocks);

-- name: calls_for_totals
SELECT process, name, result, start_ns, end_ns, correlation FROM calls;

-- name: event_kind_of_call
SELECT CASE role WHEN 'load' THEN 1 WHEN 'copy' THEN 9 WHEN 'allocate' THEN 10 WHEN 'free' THEN 11
                 WHEN 'pool' THEN 12 WHEN 'compile' THEN 13 WHEN 'wait' THEN 14 END
FROM roles WHERE name = :name;

-- name: add_call_total
INSERT INTO call_totals
    VALUES (:process, :name, :result, :calls, :total_ns, :min_ns, :max_ns, :first_ns, :last_ns)
    ON CONFLICT (process, name, result) DO UPDATE SET
        calls = calls + :calls, total_ns = total_ns + :total_ns, min_ns = min(min_ns, :min_ns),
        max_ns = max(max_ns, :max_ns), first_ns = min(first_ns, :first_ns),
        last_ns = max(last_ns, :last_ns);

-- name: make_range_totals
-- Work belongs to the ranges that were open on the thread that asked for it, when it asked.
-- `label` is a name's id, or for a copy -1 less its direction.
-- Without the types, SQLite cannot search this key for the integers of `ranges`.
CREATE TEMP TABLE requests (
    process INTEGER, thread INTEGER, asked_ns INTEGER, record, is_call, label, duration_ns,
    PRIMARY KEY (process, thread, asked_ns, record)) WITHOUT ROWID;
CREATE TEMP VIEW asking AS
    SELECT * FROM calls
    WHERE +name IN (SELECT name FROM roles WHERE role IN ('launch', 'copy', 'fill'));
INSERT OR IGNORE INTO requests
    SELECT process, thread, asking.start_ns, work.rowid, 0, work.name, work.end_ns - work.start_ns
    FROM kernels AS work CROSS JOIN asking USING (process, correlation) WHERE work.end_ns NOT NULL;
INSERT OR IGNORE INTO requests
    SELECT process, thread, asking.start_ns, -work.rowid, 0, -1 - direction,
           work.end_ns - work.start_ns
    FROM copies AS work CROSS JOIN asking USING (process, correlation) WHERE work.end_ns NOT NULL;
INSERT OR IGNORE INTO requests
    SELECT process, thread, start_ns, 0, 1, name, end_ns - start_ns FROM asking WHERE :by_name;

CREATE TEMP TABLE range_totals (
    process, thread, domain, name, is_call, label, calls, total_ns, min_ns, max_ns,
    PRIMARY KEY (process, thread, domain, name, is_call, label)) WITHOUT ROWID;
INSERT INTO range_totals
    SELECT ranges.process, ranges.thread, domain, name, is_call, label, 1, duration_ns,
           duration_ns, duration_ns
    FROM ranges CROSS JOIN requests USING (process, thread)
    WHERE :by_name AND asked_ns BETWEEN start_ns AND end_ns AND kind != 2
    ON CONFLICT (process, thread, domain, name, is_call, label) DO UPDATE SET
        calls = calls + 1, total_ns = total_ns + excluded.total_ns,
        min_ns = min(min_ns, excluded.min_ns), max_ns = max(max_ns, excluded.max_ns);

-- name: has_ranges
SELECT EXISTS (SELECT * FROM ranges WHERE kind != 2 AND end_ns NOT NULL);
