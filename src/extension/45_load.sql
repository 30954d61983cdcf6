-- A whole load's beginning and end.

-- It describes this machine, so a dump leaves it out. A standby has it, for after a failover.
CREATE TABLE senzing_tune.prepared_load (
    schema_name text PRIMARY KEY,
    records bigint,
    goal text NOT NULL,
    memory text,
    cpus integer,
    storage text,
    filesystem text,
    connections integer,
    disk text,
    prepared_at timestamptz NOT NULL,
    finished_at timestamptz
);
COMMENT ON TABLE senzing_tune.prepared_load IS 'The arguments that prepare_load() remembers';

CREATE TRIGGER keep BEFORE INSERT OR UPDATE OR DELETE ON senzing_tune.prepared_load FOR EACH ROW
WHEN (NOT pg_catalog.has_table_privilege('senzing_tune.prepared_load'::regclass, 'TRUNCATE'))
EXECUTE FUNCTION senzing_tune.skip_row();
COMMENT ON TRIGGER keep ON senzing_tune.prepared_load IS
    'Stops members of pg_write_all_data, who need no grant, from choosing the server''s settings';
ALTER TABLE senzing_tune.prepared_load ENABLE ALWAYS TRIGGER keep;

CREATE PROCEDURE senzing_tune.prepare_load(
    records bigint DEFAULT NULL,
    goal text DEFAULT NULL,
    memory text DEFAULT NULL,
    cpus integer DEFAULT NULL,
    storage text DEFAULT NULL,
    filesystem text DEFAULT NULL,
    connections integer DEFAULT NULL,
    disk text DEFAULT NULL,
    accept_data_loss boolean DEFAULT false,
    feature_store boolean DEFAULT false,
    dry_run boolean DEFAULT false,
    schema_name text DEFAULT NULL,
    fillfactors text DEFAULT NULL,
    index_cleanup text DEFAULT NULL)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_prepare_load';
COMMENT ON PROCEDURE senzing_tune.prepare_load IS
    'Starts the guard, tunes the server and the tables, and says what is left to do';

CREATE PROCEDURE senzing_tune.finish_load(
    wait boolean DEFAULT true, schema_name text DEFAULT NULL, dry_run boolean DEFAULT false)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_finish_load';
COMMENT ON PROCEDURE senzing_tune.finish_load IS
    'Makes the server durable again, turns index cleanup on, and cleans the tables in a job';

REVOKE ALL ON PROCEDURE senzing_tune.prepare_load, senzing_tune.finish_load FROM PUBLIC, pg_monitor;
REVOKE ALL ON senzing_tune.prepared_load FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.prepared_load TO pg_monitor;
