-- The stored format of a profile. docs/reference/formats.md describes it.

-- name: create
PRAGMA application_id = 0x57575046;
PRAGMA user_version = 1;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY, command TEXT NOT NULL, start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL, exit_status INTEGER, signal INTEGER);
CREATE TABLE processes (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL, pid INTEGER NOT NULL, rank INTEGER,
    rank_count INTEGER, host TEXT, command TEXT NOT NULL, dropped_records INTEGER);
CREATE TABLE notes (run INTEGER NOT NULL, process INTEGER, text TEXT NOT NULL);
CREATE TABLE devices (
    process INTEGER NOT NULL, number INTEGER NOT NULL, name TEXT NOT NULL, uuid TEXT,
    PRIMARY KEY (process, number));
CREATE TABLE names (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

CREATE TABLE kernels (
    process INTEGER NOT NULL, start_ns INTEGER, end_ns INTEGER, correlation INTEGER NOT NULL,
    device INTEGER NOT NULL, context INTEGER NOT NULL, stream INTEGER NOT NULL,
    graph INTEGER NOT NULL, name INTEGER NOT NULL,
    grid_x INTEGER NOT NULL, grid_y INTEGER NOT NULL, grid_z INTEGER NOT NULL,
    block_x INTEGER NOT NULL, block_y INTEGER NOT NULL, block_z INTEGER NOT NULL,
    registers INTEGER NOT NULL, static_shared_bytes INTEGER NOT NULL,
    dynamic_shared_bytes INTEGER NOT NULL);
CREATE TABLE copies (
    process INTEGER NOT NULL, start_ns INTEGER, end_ns INTEGER, correlation INTEGER NOT NULL,
    device INTEGER NOT NULL, context INTEGER NOT NULL, stream INTEGER NOT NULL,
    graph INTEGER NOT NULL, direction INTEGER NOT NULL, bytes INTEGER NOT NULL,
    source_memory INTEGER NOT NULL, target_memory INTEGER NOT NULL,
    source_device INTEGER, source_context INTEGER, target_device INTEGER, target_context INTEGER);
CREATE TABLE calls (
    process INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,
    correlation INTEGER NOT NULL, name INTEGER NOT NULL, thread INTEGER NOT NULL,
    result INTEGER NOT NULL,
    PRIMARY KEY (process, correlation, start_ns, name)) WITHOUT ROWID;
CREATE TABLE ranges (
    process INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER, thread INTEGER NOT NULL,
    kind INTEGER NOT NULL, domain TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE spans (
    process INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,
    kind INTEGER NOT NULL);
CREATE TABLE allocations (
    process INTEGER NOT NULL, correlation INTEGER NOT NULL, bytes INTEGER NOT NULL);
CREATE TABLE repeats (
    process INTEGER NOT NULL, correlation INTEGER NOT NULL, fingerprint INTEGER NOT NULL,
    sighting INTEGER NOT NULL);
CREATE TABLE failed_launches (
    process INTEGER NOT NULL, correlation INTEGER NOT NULL, name INTEGER NOT NULL);

-- Earlier profiles lack these three.
CREATE TABLE sites (
    id INTEGER PRIMARY KEY, file TEXT, line INTEGER, function TEXT NOT NULL, position INTEGER,
    library TEXT, source TEXT);
CREATE TABLE call_sites (
    process INTEGER NOT NULL, correlation INTEGER NOT NULL, site INTEGER NOT NULL,
    PRIMARY KEY (process, correlation)) WITHOUT ROWID;
CREATE TABLE device_sizes (
    process INTEGER NOT NULL, number INTEGER NOT NULL, multiprocessors INTEGER NOT NULL,
    architecture INTEGER NOT NULL, PRIMARY KEY (process, number));

-- name: prepare
-- Records are written and read in order, so large pages save system calls.
PRAGMA page_size = 32768;
-- The store is scratch until it is saved.
PRAGMA journal_mode = OFF;
PRAGMA temp.journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -16384;
PRAGMA threads = 2;
PRAGMA trusted_schema = OFF;

-- CUPTI's numbers.
CREATE TEMP TABLE directions (direction INTEGER PRIMARY KEY, name TEXT);
INSERT INTO directions VALUES
    (0, 'Unknown'), (1, 'HtoD'), (2, 'DtoH'), (3, 'HtoA'), (4, 'AtoH'), (5, 'AtoA'), (6, 'AtoD'),
    (7, 'DtoA'), (8, 'DtoD'), (9, 'HtoH'), (10, 'PtoP'), (255, 'memset');
CREATE TEMP TABLE memories (memory INTEGER PRIMARY KEY, name TEXT);
INSERT INTO memories VALUES
    (0, 'Unknown'), (1, 'Pageable'), (2, 'Pinned'), (3, 'Device'), (4, 'Array'), (5, 'Managed');

CREATE TEMP TABLE own_work (
    process INTEGER, thread INTEGER, start_ns INTEGER, end_ns INTEGER,
    PRIMARY KEY (process, thread, start_ns)) WITHOUT ROWID;

-- name: keep_in_memory
PRAGMA temp_store = MEMORY;

-- name: begin
BEGIN;

-- name: commit
COMMIT;

-- name: add_run
INSERT INTO runs VALUES (NULL, :command, :start_ns, :end_ns, :exit_status, :signal);
SELECT last_insert_rowid();

-- name: add_process
INSERT INTO processes VALUES (NULL, :run, :pid, :rank, :rank_count, NULL, :command, NULL);
SELECT last_insert_rowid();

-- name: finish_process
UPDATE processes SET host = :host, dropped_records = :dropped WHERE id = :process;

-- name: add_note
INSERT INTO notes VALUES (:run, :process, :text);

-- name: add_device
INSERT OR REPLACE INTO devices VALUES (:process, :number, :name, :uuid);
INSERT OR REPLACE INTO device_sizes VALUES (:process, :number, :multiprocessors, :architecture);

-- name: add_name
INSERT OR IGNORE INTO names VALUES (NULL, :text);
SELECT id FROM names WHERE text = :text;

-- name: add_range
INSERT INTO ranges VALUES (:process, :start_ns, :end_ns, :thread, :kind, :domain, :name);

-- name: all_names
SELECT text FROM names;

-- name: add_site
INSERT INTO sites VALUES (:id, :file, :line, :function, :position, :library, :source);

-- name: add_note_of_sites
-- A note with no process would say that the run was not recorded.
INSERT INTO notes
    SELECT :run, min(process), :text FROM call_sites
    WHERE NOT EXISTS (SELECT * FROM notes WHERE text = :text) GROUP BY :run;

-- name: add_own_work
INSERT OR REPLACE INTO own_work VALUES (:process, :thread, :start_ns, :end_ns);

-- name: remove_own_work
-- The agent's calls lie within a launch's. Its copies have a correlation of their own, or the
-- launch's.
DELETE FROM calls WHERE end_ns <= (
    SELECT end_ns FROM own_work
    WHERE (process, thread) = (calls.process, calls.thread) AND start_ns <= calls.start_ns
    ORDER BY start_ns DESC LIMIT 1);
DELETE FROM copies
WHERE direction = 2 AND graph = 0
    AND NOT EXISTS (
        SELECT * FROM calls JOIN names ON names.id = name
        WHERE (process, correlation) = (copies.process, copies.correlation)
            AND text NOT GLOB 'cu*Launch*Kernel*')
    AND EXISTS (
        SELECT * FROM own_work
        WHERE process = copies.process AND copies.start_ns BETWEEN start_ns AND end_ns);
