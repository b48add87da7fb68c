-- Writing one process in nvprof's schema, to the file attached as `other`. nvprof reads columns by
-- position. Those that warpwatch does not record hold 0.

-- name: nvprof_export
PRAGMA other.journal_mode = OFF;
BEGIN;
CREATE TABLE other.Version (version INTEGER);
INSERT INTO other.Version VALUES (26);

CREATE TABLE other.StringTable (_id_ INTEGER PRIMARY KEY, value TEXT NOT NULL UNIQUE);
INSERT INTO other.StringTable VALUES (0, '-- null --');
INSERT OR IGNORE INTO other.StringTable (value)
    SELECT :name
    UNION SELECT name FROM devices WHERE process = :process
    UNION SELECT text FROM kernel_totals JOIN names ON names.id = name WHERE process = :process
    UNION SELECT name FROM ranges WHERE process = :process
    UNION SELECT domain FROM ranges WHERE process = :process AND domain != '';

CREATE TABLE other.CUPTI_ACTIVITY_KIND_NAME (
    _id_ INTEGER PRIMARY KEY, objectKind INT, objectId BLOB, name INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_NAME
    SELECT NULL, 1, object_id(pid, 0), _id_ FROM processes, other.StringTable
    WHERE id = :process AND value = :name;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_DEVICE (
    _id_ INTEGER PRIMARY KEY, flags INT, globalMemoryBandwidth INT, globalMemorySize INT,
    constantMemorySize INT, l2CacheSize INT, numThreadsPerWarp INT, coreClockRate INT,
    numMemcpyEngines INT, numMultiprocessors INT, maxIPC INT, maxWarpsPerMultiprocessor INT,
    maxBlocksPerMultiprocessor INT, maxSharedMemoryPerMultiprocessor INT,
    maxRegistersPerMultiprocessor INT, maxRegistersPerBlock INT, maxSharedMemoryPerBlock INT,
    maxThreadsPerBlock INT, maxBlockDimX INT, maxBlockDimY INT, maxBlockDimZ INT, maxGridDimX INT,
    maxGridDimY INT, maxGridDimZ INT, computeCapabilityMajor INT, computeCapabilityMinor INT,
    id INT, eccEnabled INT, uuid BLOB, name INT, isCudaVisible INT, isMigEnabled INT,
    gpuInstanceId INT, computeInstanceId INT, migUuid BLOB, isNumaNode INT, numaId INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_DEVICE
    SELECT NULL, 1, 0, 0, 0, 0, 32, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, number,
           0, zeroblob(16), _id_, 1, 0, -1, -1, zeroblob(16), 0, -1
    FROM devices JOIN other.StringTable ON value = name WHERE process = :process ORDER BY number;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_CONTEXT (
    _id_ INTEGER PRIMARY KEY, contextId INT, deviceId INT, computeApiKind INT, nullStreamId INT,
    parentContextId INT, isGreenContext INT, numMultiprocessors INT, cigMode INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_CONTEXT
    SELECT NULL, context, device, 1, 0, 0, 0, 0, 0
    FROM (SELECT context, device FROM kernels WHERE process = :process
          UNION SELECT context, device FROM copies WHERE process = :process);

CREATE TABLE other.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (
    _id_ INTEGER PRIMARY KEY, cacheConfig BLOB, sharedMemoryConfig INT, registersPerThread INT,
    partitionedGlobalCacheRequested INT, partitionedGlobalCacheExecuted INT, start INT, end INT,
    completed INT, deviceId INT, contextId INT, streamId INT, gridX INT, gridY INT, gridZ INT,
    blockX INT, blockY INT, blockZ INT, staticSharedMemory INT, dynamicSharedMemory INT,
    localMemoryPerThread INT, localMemoryTotal INT, correlationId INT, gridId INT, name INT,
    queued INT, submitted INT, launchType INT, isSharedMemoryCarveoutRequested INT,
    sharedMemoryCarveoutRequested INT, sharedMemoryExecuted INT, graphNodeId INT,
    shmemLimitConfig INT, graphId INT, pAccessPolicyWindow BLOB, channelID INT, channelType INT,
    clusterX INT, clusterY INT, clusterZ INT, clusterSchedulingPolicy INT, localMemoryTotal_v2 INT,
    maxPotentialClusterSize INT, maxActiveClusters INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
    SELECT NULL, zeroblob(1), 0, registers, 0, 0, coalesce(start_ns, 0), coalesce(end_ns, 0),
           coalesce(end_ns, 0), device, context, stream, grid_x, grid_y, grid_z, block_x, block_y,
           block_z, static_shared_bytes, dynamic_shared_bytes, 0, 0, correlation, kernels.rowid,
           _id_, 0, 0, 0, 0, 0, 0, 0, 0, graph, zeroblob(8), 0, 0, 0, 0, 0, 0, 0, 0, 0
    FROM kernels CROSS JOIN names ON names.id = name CROSS JOIN other.StringTable ON value = text
    WHERE process = :process;
CREATE TABLE other.CUPTI_ACTIVITY_KIND_KERNEL AS
    SELECT * FROM other.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL LIMIT 0;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_MEMCPY (
    _id_ INTEGER PRIMARY KEY, copyKind INT, srcKind INT, dstKind INT, flags INT, bytes INT,
    start INT, end INT, deviceId INT, contextId INT, streamId INT, correlationId INT,
    runtimeCorrelationId INT, graphNodeId INT, graphId INT, channelID INT, channelType INT,
    copyCount INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_MEMCPY
    SELECT NULL, direction, source_memory, target_memory, 0, bytes, coalesce(start_ns, 0),
           coalesce(end_ns, 0), device, context, stream, correlation, 0, 0, graph, 0, 0, 1
    FROM copies WHERE process = :process AND direction != 255 AND source_device IS NULL;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_MEMCPY2 (
    _id_ INTEGER PRIMARY KEY, copyKind INT, srcKind INT, dstKind INT, flags INT, bytes INT,
    start INT, end INT, deviceId INT, contextId INT, streamId INT, srcDeviceId INT,
    srcContextId INT, dstDeviceId INT, dstContextId INT, correlationId INT, graphNodeId INT,
    graphId INT, channelID INT, channelType INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_MEMCPY2
    SELECT NULL, direction, source_memory, target_memory, 0, bytes, coalesce(start_ns, 0),
           coalesce(end_ns, 0), device, context, stream, source_device, source_context,
           target_device, target_context, correlation, 0, graph, 0, 0
    FROM copies WHERE process = :process AND source_device NOT NULL;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_MEMSET (
    _id_ INTEGER PRIMARY KEY, value INT, bytes INT, start INT, end INT, deviceId INT, contextId INT,
    streamId INT, correlationId INT, flags INT, memoryKind INT, graphNodeId INT, graphId INT,
    channelID INT, channelType INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_MEMSET
    SELECT NULL, 0, bytes, coalesce(start_ns, 0), coalesce(end_ns, 0), device, context, stream,
           correlation, 0, target_memory, 0, graph, 0, 0
    FROM copies WHERE process = :process AND direction = 255;

-- nvprof gives a wrong name to a call whose number is past the last that it knows, so a call that
-- has no earlier number is left out.
CREATE TEMP TABLE exported_names (name INTEGER PRIMARY KEY, is_runtime, number);
INSERT INTO exported_names
    SELECT id, is_runtime, min(number) FROM names JOIN call_numbers USING (text)
    WHERE number <= CASE WHEN is_runtime THEN 486 ELSE 783 END GROUP BY id;
CREATE TABLE other.CUPTI_ACTIVITY_KIND_RUNTIME (
    _id_ INTEGER PRIMARY KEY, cbid INT, start INT, end INT, processId INT, threadId INT,
    correlationId INT, returnValue INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_RUNTIME
    SELECT NULL, number, start_ns, end_ns, (SELECT pid FROM processes WHERE id = :process), thread,
           correlation, result
    FROM calls CROSS JOIN exported_names USING (name) WHERE process = :process AND is_runtime;
CREATE TABLE other.CUPTI_ACTIVITY_KIND_DRIVER (
    _id_ INTEGER PRIMARY KEY, cbid INT, start INT, end INT, processId INT, threadId INT,
    correlationId INT, returnValue INT);
INSERT INTO other.CUPTI_ACTIVITY_KIND_DRIVER
    SELECT NULL, number, start_ns, end_ns, (SELECT pid FROM processes WHERE id = :process), thread,
           correlation, result
    FROM calls CROSS JOIN exported_names USING (name) WHERE process = :process AND NOT is_runtime;
DROP TABLE exported_names;

CREATE TABLE other.CUPTI_ACTIVITY_KIND_MARKER (
    _id_ INTEGER PRIMARY KEY, flags INT, timestamp INT, id INT, objectKind INT, objectId BLOB,
    name INT, domain INT);
WITH edges (flags) AS (VALUES (1), (2), (4))
INSERT INTO other.CUPTI_ACTIVITY_KIND_MARKER
    SELECT NULL, flags, CASE flags WHEN 4 THEN end_ns ELSE start_ns END AS timestamp, ranges.rowid,
           2, object_id((SELECT pid FROM processes WHERE id = :process), thread),
           CASE flags WHEN 4 THEN 0 ELSE (SELECT _id_ FROM other.StringTable WHERE value = name) END,
           coalesce((SELECT _id_ FROM other.StringTable WHERE value = nullif(domain, '')), 0)
    FROM ranges JOIN edges ON (flags = 1) = (kind = 2)
    WHERE process = :process AND timestamp NOT NULL ORDER BY timestamp, flags;
COMMIT;
