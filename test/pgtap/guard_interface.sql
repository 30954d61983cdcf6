-- The guard's settings, and who may use its objects.
BEGIN;
CREATE EXTENSION senzing_tune;
SELECT plan(6);

SELECT set_eq(
  $$SELECT name, boot_val, context FROM pg_settings WHERE name ~ '^senzing_tune\.(?!brake)'$$,
  $$VALUES ('senzing_tune.guard', 'on', 'sighup'),
           ('senzing_tune.naptime', '10000', 'sighup'),
           ('senzing_tune.freeze_age', '50000000', 'sighup'),
           ('senzing_tune.multixact_freeze_age', '50000000', 'sighup'),
           ('senzing_tune.small_relation_size', '65536', 'sighup'),
           ('senzing_tune.assist', 'on', 'sighup'),
           ('senzing_tune.target_age', '0', 'sighup'),
           ('senzing_tune.extra_workers', '-1', 'sighup'),
           ('senzing_tune.ignored_checks', '', 'sighup'),
           ('senzing_tune.index_cleanup', 'skipped', 'sighup'),
           ('senzing_tune.start', 'off', 'superuser'),
           ('senzing_tune.prefetch', 'senzing', 'superuser'),
           ('senzing_tune.rescue_workers', '1', 'postmaster'),
           ('senzing_tune.rescue_age', '0', 'sighup'),
           ('senzing_tune.rescue_cost_delay', '0', 'sighup'),
           ('senzing_tune.takeover_age', '0', 'sighup')$$,
  'the settings have their documented defaults');

CREATE ROLE guard_reader IN ROLE pg_monitor;
CREATE ROLE guard_stranger;

SET ROLE guard_reader;
SELECT lives_ok(
  $$SELECT (SELECT count(*) FROM senzing_tune.guard_status),
           (SELECT count(*) FROM senzing_tune.guard_log),
           (SELECT count(*) FROM senzing_tune.database_ages),
           (SELECT sum(size_bytes) FROM senzing_tune.relation_ages),
           (SELECT count(*) FROM senzing_tune.xmin_holders)$$,
  'pg_monitor reads every view');
SELECT throws_ok('SELECT senzing_tune.freeze_now()', '42501', NULL, 'pg_monitor cannot freeze');

SET ROLE guard_stranger;
SELECT throws_ok('TABLE senzing_tune.guard_log', '42501', NULL, 'others cannot read the log');
SELECT throws_ok('SELECT senzing_tune.read_guard_log()', '42501', NULL, 'nor through its function');
SELECT throws_ok('TABLE senzing_tune.xmin_holders', '42501', NULL, 'nor the holders');

RESET ROLE;
SELECT * FROM finish();
ROLLBACK;
