-- Adding a saved profile, attached as `other`, to the store.

-- name: attach
ATTACH :file AS other;

-- name: detach
DETACH other;

-- name: identify
PRAGMA other.application_id;
PRAGMA other.user_version;
PRAGMA other.page_size;
PRAGMA other.page_count;

-- name: has_table
SELECT count(*) FROM other.sqlite_master WHERE type = 'table' AND name = :table;

-- name: offsets
SELECT (SELECT coalesce(max(id), 0) FROM main.runs) AS runs,
       (SELECT coalesce(max(id), 0) FROM main.processes) AS processes,
       (SELECT coalesce(max(id), 0) FROM main.sites) AS sites;

-- name: merge
-- Other programs and earlier releases saved commands with their secrets.
INSERT OR IGNORE INTO main.names (text) SELECT text FROM other.names ORDER BY id;
CREATE TEMP TABLE renamed (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO renamed SELECT theirs.id, ours.id
    FROM other.names AS theirs JOIN main.names AS ours USING (text);

INSERT INTO main.runs
    SELECT id + :runs, masked(command), start_ns, end_ns, exit_status, signal FROM other.runs;
INSERT INTO main.processes
    SELECT id + :processes, run + :runs, pid, rank, rank_count, host, masked(command),
           dropped_records
    FROM other.processes;
INSERT INTO main.notes SELECT run + :runs, process + :processes, text FROM other.notes;
INSERT INTO main.devices SELECT process + :processes, number, name, uuid FROM other.devices;
INSERT INTO main.kernels
    SELECT process + :processes, start_ns, end_ns, correlation, device, context, stream, graph,
           (SELECT new FROM renamed WHERE old = name), grid_x, grid_y, grid_z, block_x, block_y,
           block_z, registers, static_shared_bytes, dynamic_shared_bytes
    FROM other.kernels;
INSERT INTO main.copies
    SELECT process + :processes, start_ns, end_ns, correlation, device, context, stream, graph,
           direction, bytes, source_memory, target_memory, source_device, source_context,
           target_device, target_context
    FROM other.copies;
INSERT INTO main.calls
    SELECT process + :processes, start_ns, end_ns, correlation,
           (SELECT new FROM renamed WHERE old = name), thread, result
    FROM other.calls;
INSERT INTO main.ranges
    SELECT process + :processes, start_ns, end_ns, thread, kind, domain, name FROM other.ranges;
INSERT INTO main.spans SELECT process + :processes, start_ns, end_ns, kind FROM other.spans;
INSERT INTO main.allocations
    SELECT process + :processes, correlation, bytes FROM other.allocations;
INSERT INTO main.repeats
    SELECT process + :processes, correlation, fingerprint, sighting FROM other.repeats;
INSERT INTO main.failed_launches
    SELECT process + :processes, correlation, (SELECT new FROM renamed WHERE old = name)
    FROM other.failed_launches;
DROP TABLE renamed;

-- name: merge_sites
INSERT INTO main.sites
    SELECT id + :sites, file, line, function, position, library, masked(source) FROM other.sites;
INSERT INTO main.call_sites
    SELECT process + :processes, correlation, site + :sites FROM other.call_sites;
INSERT INTO main.device_sizes
    SELECT process + :processes, number, multiprocessors, architecture FROM other.device_sizes;
