-- Costs by call site. analyse/site_costs.c fills the totals.

-- name: make_site_totals
CREATE TEMP TABLE site_totals (
    site INTEGER PRIMARY KEY, calls, kernel_ns, copy_ns, wait_ns, idle_ns, allocation_ns,
    allocations, host_copy_ns, pageable_ns, bulk_copies, stalls, stall_ns, chains, chain_kernels,
    chain_ns, fusable_ns);
CREATE TEMP TABLE site_kernels (site, name, calls, total_ns, PRIMARY KEY (site, name)) WITHOUT ROWID;
CREATE TEMP TABLE stretches (start, site, idle_ns, PRIMARY KEY (site, start)) WITHOUT ROWID;

-- A line has a site for each of its operations, and for each way to it. The first stands for all.
CREATE TEMP TABLE lines (site INTEGER PRIMARY KEY, line_site);
INSERT INTO lines
    SELECT id, min(id) OVER (PARTITION BY file, line, CASE WHEN line IS NULL THEN function END)
    FROM sites;

-- What a kernel is, from its symbol.
CREATE TEMP TABLE kernel_kinds (
    name INTEGER PRIMARY KEY, is_elementwise, is_plain_product, is_of_library);
INSERT INTO kernel_kinds
    SELECT id,
        text GLOB 'cupy_*__*' OR text GLOB '_ZN2at*elementwise_kernel*'
            OR text GLOB 'loop_*_fusion*' OR text GLOB 'wrapped_*',
        (text GLOB '*cutlass*simt_sgemm*' OR text GLOB '*_xmma_gemm_f32f32_f32f32_f32_*'
            OR text GLOB 'ampere_sgemm_*') AND text NOT GLOB '*tensor*',
        text GLOB 'cupy_*' OR text GLOB '_ZN2at*' OR text GLOB '_ZN3cub*' OR text GLOB '_ZN6thrust*'
            OR text GLOB '_ZN*cutlass*' OR text GLOB '*cublas*' OR text GLOB '*cudnn*'
            OR text GLOB '*nccl*' OR text GLOB 'sm[0-9]*_xmma_*' OR text GLOB 'ampere_*gemm*'
            OR text GLOB 'nvjet_*' OR text GLOB 'loop_*_fusion*' OR text GLOB 'wrapped_*'
            OR text GLOB 'triton_???_fused*'
    FROM names WHERE id IN (SELECT name FROM kernel_totals);

-- name: site_facts
SELECT id, line_site, coalesce(position, -1) FROM sites JOIN lines ON site = id ORDER BY id;

-- name: elementwise_kernels
SELECT name FROM kernel_kinds WHERE is_elementwise ORDER BY name;

-- name: sites_of_calls
-- Each counts once, but for a module's load, which the runtime makes before a first launch.
SELECT site, 1 FROM call_sites
UNION ALL
SELECT site, -1 FROM (SELECT DISTINCT process, correlation FROM phase_calls WHERE kind = 1)
CROSS JOIN call_sites USING (process, correlation);

-- name: add_site_total
INSERT INTO site_totals VALUES (
    :site, :calls, :kernel_ns, :copy_ns, :wait_ns, :idle_ns, :allocation_ns, :allocations,
    :host_copy_ns, :pageable_ns, :bulk_copies, :stalls, :stall_ns, :chains, :chain_kernels,
    :chain_ns, :fusable_ns);

-- name: add_site_kernel
INSERT INTO site_kernels VALUES (:first, :second, :calls, :total_ns)
    ON CONFLICT (site, name) DO UPDATE SET calls = calls + :calls, total_ns = total_ns + :total_ns;

-- name: add_stretch
INSERT INTO stretches VALUES (:first, :second, :total_ns)
    ON CONFLICT (site, start) DO UPDATE SET idle_ns = idle_ns + :total_ns;

-- name: make_line_totals
CREATE TEMP TABLE line_totals AS
    SELECT line_site AS site, max(library) AS library, sum(calls) AS calls,
           sum(kernel_ns) AS kernel_ns, sum(copy_ns) AS copy_ns, sum(wait_ns) AS wait_ns,
           sum(idle_ns) AS idle_ns, sum(allocation_ns) AS allocation_ns,
           sum(allocations) AS allocations, sum(host_copy_ns) AS host_copy_ns,
           sum(pageable_ns) AS pageable_ns, sum(bulk_copies) AS bulk_copies, sum(stalls) AS stalls,
           sum(stall_ns) AS stall_ns, sum(chains) AS chains, sum(chain_kernels) AS chain_kernels,
           sum(chain_ns) AS chain_ns, sum(fusable_ns) AS fusable_ns
    FROM site_totals JOIN lines USING (site) JOIN sites ON id = site GROUP BY line_site;

-- These libraries launch no kernels but their own. A user's extension of PyTorch has native sites,
-- which have no position.
UPDATE kernel_kinds SET is_of_library = true WHERE name IN (
    SELECT name FROM site_kernels JOIN sites ON id = site
    WHERE library IN ('jax', 'taichi', 'thrust') OR (library = 'torch' AND position NOT NULL));

-- name: sites
-- `idle_after` is where most of the host's work before the line began.
SELECT sites.file, sites.line, sites.function, line_totals.library, sites.source, calls, kernel_ns,
       copy_ns, wait_ns, line_totals.idle_ns, allocation_ns, before.file AS idle_after_file,
       before.line AS idle_after_line, before.function AS idle_after_function
FROM line_totals JOIN sites ON sites.id = site
LEFT JOIN sites AS before ON before.id = (
    SELECT start FROM stretches WHERE stretches.site = line_totals.site ORDER BY idle_ns DESC)
ORDER BY kernel_ns + copy_ns + wait_ns + line_totals.idle_ns + allocation_ns DESC, sites.id
LIMIT :limit;

-- name: is_library_kernel
SELECT is_of_library FROM kernel_kinds JOIN names ON id = name WHERE text = :symbol;

-- name: trace_sites
SELECT id, file, line, function FROM sites;

-- The site of a finding. Each may use the keys of its evidence. One with a line comes first.

-- name: site_of_row
SELECT file, line, function, library FROM sites WHERE id = :site;

-- name: site_of_kernel
SELECT file, line, function, library
FROM site_kernels JOIN sites ON sites.id = site JOIN names ON names.id = name
WHERE text = :symbol ORDER BY line IS NULL, total_ns DESC LIMIT 1;

-- name: site_of_first_launch
SELECT file, line, function, library
FROM site_kernels JOIN sites ON sites.id = site JOIN names ON names.id = name
WHERE text = :symbol ORDER BY site LIMIT 1;

-- name: site_of_products
SELECT file, line, function, max(library) AS library
FROM site_kernels JOIN kernel_kinds USING (name) JOIN lines USING (site) JOIN sites ON id = line_site
WHERE is_plain_product GROUP BY line_site ORDER BY line IS NULL, sum(total_ns) DESC LIMIT 1;

-- name: site_of_small_kernels
SELECT file, line, function, max(library) AS library
FROM site_kernels JOIN lines USING (site) JOIN sites ON id = line_site
WHERE total_ns < 30000 * calls GROUP BY line_site ORDER BY line IS NULL, sum(calls) DESC LIMIT 1;

-- name: site_of_kernels
SELECT file, line, function, line_totals.library FROM line_totals JOIN sites ON id = site
WHERE kernel_ns > 0 ORDER BY line IS NULL, kernel_ns DESC LIMIT 1;

-- name: site_of_allocations
SELECT file, line, function, line_totals.library FROM line_totals JOIN sites ON id = site
WHERE allocations > 0 ORDER BY line IS NULL, allocations DESC LIMIT 1;

-- name: site_of_host_copies
SELECT file, line, function, line_totals.library FROM line_totals JOIN sites ON id = site
WHERE host_copy_ns > 0 ORDER BY line IS NULL, host_copy_ns DESC LIMIT 1;

-- name: site_of_pageable_copies
SELECT file, line, function, line_totals.library FROM line_totals JOIN sites ON id = site
WHERE pageable_ns > 0 ORDER BY line IS NULL, pageable_ns DESC LIMIT 1;

-- name: site_of_repeats
SELECT file, line, function, library
FROM repeats JOIN call_sites USING (process, correlation) JOIN sites ON id = site
WHERE sighting = :uploads LIMIT 1;

-- name: site_of_failure
SELECT file, line, function, library
FROM calls CROSS JOIN call_sites USING (process, correlation) JOIN sites ON sites.id = site
WHERE result = :result AND name = (SELECT id FROM names WHERE text = :call) LIMIT 1;

-- name: site_of_call
SELECT file, line, function, library FROM call_sites JOIN sites ON id = site
WHERE (process, correlation) = (:process, :correlation);
