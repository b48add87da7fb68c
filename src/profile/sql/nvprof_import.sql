-- Reading nvprof's file, attached as `other`. A file has one process, and may lack any table but
-- the first three.

-- name: nvprof_foreign_tables
SELECT count(*) FROM other.sqlite_master
WHERE type = 'table' AND name NOT GLOB 'CUPTI_ACTIVITY_KIND_*' AND name NOT GLOB 'sqlite_*'
    AND name NOT IN ('Version', 'StringTable');

-- name: nvprof_call_numbers
CREATE TEMP TABLE IF NOT EXISTS call_numbers (
    is_runtime, number, text, PRIMARY KEY (is_runtime, number)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS call_numbers_by_text ON call_numbers (text, number);

-- name: nvprof_add_call_number
INSERT OR IGNORE INTO call_numbers VALUES (:is_runtime, :number, :text);

-- name: nvprof_import_start
INSERT INTO main.runs VALUES (NULL, 'unknown', 0, 0, NULL, NULL);
INSERT INTO main.processes VALUES (NULL, last_insert_rowid(), 0, NULL, NULL, NULL, 'unknown', NULL);
SELECT last_insert_rowid();

-- name: nvprof_import_DEVICE
INSERT OR REPLACE INTO main.devices
    SELECT :process, id, value, CASE WHEN uuid != zeroblob(16) THEN lower(hex(uuid)) END
    FROM other.CUPTI_ACTIVITY_KIND_DEVICE JOIN other.StringTable AS strings ON strings._id_ = name;

-- name: nvprof_import_kernels
-- `source` is a view of either table of kernels.
INSERT OR IGNORE INTO main.names (text)
    SELECT value FROM other.StringTable WHERE _id_ IN (SELECT name FROM source);
INSERT INTO main.kernels
    SELECT :process, CASE WHEN end > start THEN start END, CASE WHEN end > start THEN end END,
           correlationId, deviceId, contextId, streamId, 0,
           (SELECT id FROM other.StringTable AS strings JOIN main.names ON text = value
            WHERE strings._id_ = source.name),
           gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread, staticSharedMemory,
           dynamicSharedMemory
    FROM source;
DROP VIEW source;

-- name: nvprof_import_CONCURRENT_KERNEL
CREATE TEMP VIEW source AS SELECT * FROM other.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;

-- name: nvprof_import_KERNEL
CREATE TEMP VIEW source AS SELECT * FROM other.CUPTI_ACTIVITY_KIND_KERNEL;

-- name: nvprof_import_calls
INSERT OR IGNORE INTO call_numbers
    SELECT DISTINCT is_runtime, cbid,
           printf('%s call %d', CASE WHEN is_runtime THEN 'runtime' ELSE 'driver' END, cbid)
    FROM source;
INSERT OR IGNORE INTO main.names (text)
    SELECT text FROM call_numbers WHERE (is_runtime, number) IN (SELECT is_runtime, cbid FROM source);
INSERT OR IGNORE INTO main.calls
    SELECT :process, start, end, correlationId, names.id, threadId & 0xffffffff, returnValue
    FROM source CROSS JOIN call_numbers AS known
        ON (known.is_runtime, known.number) = (source.is_runtime, cbid)
    CROSS JOIN main.names USING (text) WHERE end >= start;
UPDATE main.processes SET pid = coalesce((SELECT processId FROM source), pid) WHERE id = :process;
DROP VIEW source;

-- name: nvprof_import_DRIVER
CREATE TEMP VIEW source AS SELECT 0 AS is_runtime, * FROM other.CUPTI_ACTIVITY_KIND_DRIVER;

-- name: nvprof_import_RUNTIME
CREATE TEMP VIEW source AS SELECT 1 AS is_runtime, * FROM other.CUPTI_ACTIVITY_KIND_RUNTIME;

-- name: nvprof_import_MEMCPY
INSERT INTO main.copies
    SELECT :process, CASE WHEN end > start THEN start END, CASE WHEN end > start THEN end END,
           correlationId, deviceId, contextId, streamId, 0, copyKind, bytes, srcKind, dstKind, NULL,
           NULL, NULL, NULL
    FROM other.CUPTI_ACTIVITY_KIND_MEMCPY;

-- name: nvprof_import_MEMCPY2
INSERT INTO main.copies
    SELECT :process, CASE WHEN end > start THEN start END, CASE WHEN end > start THEN end END,
           correlationId, deviceId, contextId, streamId, 0, copyKind, bytes, srcKind, dstKind,
           srcDeviceId, srcContextId, dstDeviceId, dstContextId
    FROM other.CUPTI_ACTIVITY_KIND_MEMCPY2;

-- name: nvprof_import_MEMSET
INSERT INTO main.copies
    SELECT :process, CASE WHEN end > start THEN start END, CASE WHEN end > start THEN end END,
           correlationId, deviceId, contextId, streamId, 0, 255, bytes, 0, memoryKind, NULL, NULL,
           NULL, NULL
    FROM other.CUPTI_ACTIVITY_KIND_MEMSET;

-- name: nvprof_import_MARKER
-- Flag 1 is a mark, 2 a start and 4 an end. The file does not say which ranges were pushed.
INSERT INTO main.ranges
    SELECT :process, begun.timestamp,
           CASE WHEN begun.flags & 1 THEN begun.timestamp ELSE ended.timestamp END,
           thread_of(begun.objectId), CASE WHEN begun.flags & 1 THEN 2 ELSE 1 END,
           coalesce((SELECT value FROM other.StringTable WHERE _id_ = nullif(begun.domain, 0)), ''),
           coalesce((SELECT value FROM other.StringTable WHERE _id_ = nullif(begun.name, 0)), '')
    FROM other.CUPTI_ACTIVITY_KIND_MARKER AS begun
    LEFT JOIN other.CUPTI_ACTIVITY_KIND_MARKER AS ended ON ended.id = begun.id AND ended.flags & 4
    WHERE begun.flags & 3;

-- name: nvprof_import_OVERHEAD
INSERT INTO main.spans
    SELECT :process, start, end, CASE WHEN overheadKind IN (0x20000, 0x30000) THEN 2 ELSE 1 END
    FROM other.CUPTI_ACTIVITY_KIND_OVERHEAD
    WHERE overheadKind IN (1, 0x20000, 0x30000, 0x40000, 0x50000);

-- name: nvprof_import_NAME
UPDATE main.processes SET command = coalesce(
    (SELECT masked(value) FROM other.CUPTI_ACTIVITY_KIND_NAME
     JOIN other.StringTable AS strings ON strings._id_ = name WHERE objectKind = 1), command)
WHERE id = :process;

-- name: nvprof_import_end
-- The file has only its records' times, and does not say which call made the context. That is
-- taken to be the first long one, if no work had reached the GPU before it.
CREATE TEMP VIEW times AS
    SELECT process, start_ns, end_ns, 1 AS is_work FROM main.kernels
    UNION ALL SELECT process, start_ns, end_ns, 1 FROM main.copies
    UNION ALL SELECT process, start_ns, end_ns, 0 FROM main.calls;
UPDATE main.runs SET
    command = (SELECT command FROM main.processes WHERE id = :process),
    (start_ns, end_ns) = (
        SELECT coalesce(min(start_ns), 0), coalesce(max(end_ns), 0) FROM times
        WHERE process = :process)
WHERE id = (SELECT run FROM main.processes WHERE id = :process);
INSERT INTO main.spans
    SELECT :process, start_ns, min(end_ns, first_work_ns), 0
    FROM main.calls, (
        SELECT coalesce(min(start_ns), 0x7fffffffffffffff) AS first_work_ns FROM times
        WHERE process = :process AND is_work)
    WHERE process = :process AND end_ns - start_ns > 20000000 AND start_ns < first_work_ns
    ORDER BY start_ns LIMIT 1;
INSERT INTO main.spans
    SELECT :process, runs.start_ns, spans.start_ns, 0
    FROM main.spans JOIN main.processes ON processes.id = process JOIN main.runs ON runs.id = run
    WHERE process = :process AND kind = 0;
INSERT INTO main.notes
    SELECT run, NULL, CASE
        WHEN EXISTS (SELECT 1 FROM times WHERE process = :process)
        THEN 'nvprof''s files span a program''s first CUDA call to its last, so the wall time and '
            || 'the start-up leave out what came before and after'
        ELSE :name || ' is empty: it holds no kernel, copy or API call' END
    FROM main.processes WHERE id = :process;
DROP VIEW times;
