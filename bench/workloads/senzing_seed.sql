-- Fills the v4 tables with :records synthetic records, and defines the rows that senzing.pgbench
-- adds. Every value follows from the record's number, so the load can find old rows by key.
CREATE SCHEMA bench;
-- As in the engine, each client takes its IDs in blocks: here 250 records, or 3,500 features.
CREATE SEQUENCE bench.record_number START :records CACHE 250;

-- A repeatable random number below the bound.
CREATE FUNCTION bench.draw(n bigint, salt bigint, bound bigint) RETURNS bigint IMMUTABLE
RETURN (hashint8extended(n, salt) & 9223372036854775807) % bound;

CREATE FUNCTION bench.hash(n bigint) RETURNS text IMMUTABLE
RETURN substr(encode(sha256(int8send(n)), 'hex'), 1, 40);

-- Two records in three found an entity, and the third joins an old one.
CREATE FUNCTION bench.entity_of(n bigint) RETURNS bigint IMMUTABLE
RETURN CASE WHEN n % 3 <> 0 THEN n ELSE 3 * bench.draw(n, 1, :records / 3) + 1 END;

-- Record n brings the 14 features from 14 * n on, and shares 5 with about ten other records.
CREATE FUNCTION bench.shared_feature(n bigint, i bigint) RETURNS bigint IMMUTABLE
RETURN 28 * bench.draw(n, i, :records / 2);

CREATE FUNCTION bench.dsrc_record(n bigint) RETURNS SETOF dsrc_record STABLE
BEGIN ATOMIC
  SELECT 1::bigint, localtimestamp, localtimestamp, 1::smallint, n::varchar(250),
    bench.hash(n)::varchar(40), repeat(bench.hash(n), 16);
END;

CREATE FUNCTION bench.lib_feat(n bigint) RETURNS SETOF lib_feat IMMUTABLE
BEGIN ATOMIC
  SELECT 14 * n + i, i::smallint, 1::smallint, bench.hash(14 * n + i)::varchar(40),
    rpad(n::text, 30, 'd')::varchar(150), rpad(n::text, 90, 'v'), 'N'::char(1)
  FROM generate_series(0, 13) i;
END;

CREATE FUNCTION bench.res_feat_ekey(n bigint, first int, last int)
RETURNS SETOF res_feat_ekey IMMUTABLE
BEGIN ATOMIC
  SELECT bench.entity_of(n), CASE WHEN i < 14 THEN 14 * n + i ELSE bench.shared_feature(n, i) END,
    1::bigint, NULL::timestamp, NULL::timestamp, (CASE WHEN i < 14 THEN i ELSE 0 END)::smallint,
    'N'::char(1), ''::varchar(255)
  FROM generate_series(first, last) i;
END;

CREATE FUNCTION bench.res_relate(n bigint) RETURNS SETOF res_relate IMMUTABLE
BEGIN ATOMIC
  SELECT n, bench.draw(n, 2, :records), n, 1::smallint, 0::smallint, 0::smallint, '+NAME+ADDRESS',
    repeat(bench.hash(n), 3), 'POSSIBLY_RELATED'::varchar(50);
END;

CREATE FUNCTION bench.res_rel_ekey(n bigint) RETURNS SETOF res_rel_ekey IMMUTABLE
BEGIN ATOMIC
  SELECT *, n FROM (VALUES (n, bench.draw(n, 2, :records)), (bench.draw(n, 2, :records), n)) pair;
END;

-- In the order that 8 such clients would give.
CREATE TEMPORARY VIEW seed AS
SELECT n FROM generate_series(0, :records - 1) n ORDER BY n / 2000, n % 250, n;
INSERT INTO dsrc_record SELECT r.* FROM seed, bench.dsrc_record(n) r;
INSERT INTO obs_ent SELECT n, 0, 0, 1, NULL, bench.hash(n), repeat(bench.hash(n), 10) FROM seed;
INSERT INTO res_ent SELECT n, 0, 0, 0 FROM seed WHERE n % 3 <> 0;
INSERT INTO res_ent_okey SELECT n, bench.entity_of(n), 1, '+NAME+DOB' FROM seed;
-- OFFSET 0 keeps each record's rows together, as a load leaves them.
INSERT INTO lib_feat SELECT r.* FROM seed, LATERAL (SELECT * FROM bench.lib_feat(n) OFFSET 0) r;
INSERT INTO res_feat_stat SELECT f, 1, 0, f % 14 FROM seed, generate_series(14 * n, 14 * n + 13) f;
INSERT INTO res_feat_ekey
SELECT r.* FROM seed, LATERAL (SELECT * FROM bench.res_feat_ekey(n, 0, 18) OFFSET 0) r
ON CONFLICT DO NOTHING;
INSERT INTO res_relate SELECT r.* FROM seed, bench.res_relate(n) r WHERE n % 3 = 0;
INSERT INTO res_rel_ekey SELECT r.* FROM seed, bench.res_rel_ekey(n) r WHERE n % 3 = 0
ON CONFLICT DO NOTHING;
INSERT INTO sys_eval_queue
SELECT n, 'TEST', bench.hash(n), repeat(bench.hash(n), 5) FROM seed WHERE n % 20 = 0;

-- Or the inserts would be counted after the vacuum, and make every table due at once.
SELECT pg_stat_force_next_flush();
VACUUM (FREEZE, ANALYZE);

-- The plans that tables of terabytes get: one index probe for each key.
CREATE ROLE loader LOGIN SUPERUSER;
ALTER ROLE loader SET enable_seqscan = off;
ALTER ROLE loader SET enable_hashjoin = off;
ALTER ROLE loader SET enable_mergejoin = off;
ALTER ROLE loader SET plan_cache_mode = force_generic_plan;
