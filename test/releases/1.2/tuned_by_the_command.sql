SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA sz;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE sz.dsrc_record (
    config_id bigint,
    first_seen_dt timestamp without time zone,
    last_seen_dt timestamp without time zone,
    dsrc_id smallint NOT NULL,
    record_id character varying(250) NOT NULL,
    ent_src_key character varying(40) NOT NULL,
    json_data text
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='0');
CREATE TABLE sz.lib_feat (
    lib_feat_id bigint NOT NULL,
    ftype_id smallint NOT NULL,
    version smallint NOT NULL,
    feat_hash character varying(40) NOT NULL,
    feat_desc character varying(150),
    felem_values text NOT NULL,
    anonymized character(1) NOT NULL
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='50000000', autovacuum_freeze_min_age='0');
CREATE TABLE sz.obs_ent (
    obs_ent_id bigint NOT NULL,
    locking_id bigint NOT NULL,
    last_touch_dt bigint,
    dsrc_id smallint NOT NULL,
    lock_dsrc_action character(1),
    ent_src_key character varying(40) NOT NULL,
    features text
)
WITH (fillfactor='80', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='5000000', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000000');
CREATE TABLE sz.res_ent (
    res_ent_id bigint NOT NULL,
    locking_id bigint NOT NULL,
    last_touch_dt bigint,
    ent_state bigint,
    lock_dsrc_action character(1)
)
WITH (fillfactor='90', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='5000000', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000000');
CREATE TABLE sz.res_ent_okey (
    obs_ent_id bigint NOT NULL,
    res_ent_id bigint NOT NULL,
    errule_id smallint NOT NULL,
    match_key text
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='0');
CREATE TABLE sz.res_feat_ekey (
    res_ent_id bigint NOT NULL,
    lib_feat_id bigint NOT NULL,
    obs_ent_cnt bigint,
    used_from_dt timestamp without time zone,
    used_thru_dt timestamp without time zone,
    ftype_id smallint NOT NULL,
    suppressed character(1),
    utype_code character varying(255) NOT NULL
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='50000000', autovacuum_freeze_min_age='0', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000000', vacuum_index_cleanup=off);
CREATE TABLE sz.res_feat_stat (
    lib_feat_id bigint NOT NULL,
    num_res_ent integer NOT NULL,
    num_res_ent_oom integer NOT NULL,
    ftype_id smallint,
    candidate_cap_reached character(1) DEFAULT 'N'::bpchar NOT NULL,
    scoring_cap_reached character(1) DEFAULT 'N'::bpchar NOT NULL
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='50000000', autovacuum_freeze_min_age='5000000', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000000', vacuum_index_cleanup=off);
CREATE TABLE sz.res_rel_ekey (
    res_ent_id bigint NOT NULL,
    rel_ent_id bigint NOT NULL,
    res_rel_id bigint NOT NULL
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='0', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000000');
CREATE TABLE sz.res_relate (
    res_rel_id bigint NOT NULL,
    min_res_ent_id bigint NOT NULL,
    max_res_ent_id bigint NOT NULL,
    last_errule_id smallint,
    is_disclosed smallint,
    is_ambiguous smallint,
    match_key text,
    match_key_details text,
    match_levels character varying(50)
)
WITH (fillfactor='70', autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000000', autovacuum_freeze_min_age='5000000', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000000');
CREATE TABLE sz.senzing_tune_saved_state (
    format integer NOT NULL,
    relation regclass NOT NULL,
    item text NOT NULL,
    revision integer NOT NULL,
    original text,
    applied text
);
COMMENT ON TABLE sz.senzing_tune_saved_state IS 'What senzing-tune replaced, for its revert';
CREATE TABLE sz.sys_cfg (
    config_data_id bigint NOT NULL,
    config_data text NOT NULL,
    config_comments character varying(200) NOT NULL,
    sys_create_dt timestamp without time zone NOT NULL
);
CREATE TABLE sz.sys_codes_used (
    code_id bigint NOT NULL,
    code_type character varying(25) NOT NULL,
    code character varying(255) NOT NULL
);
CREATE TABLE sz.sys_eval_queue (
    msg_id bigint NOT NULL,
    dsrc_code character varying(25) NOT NULL,
    ent_src_key character varying(40) NOT NULL,
    msg text
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.005');
CREATE TABLE sz.sys_hw_check (
    lib_feat_id bigint NOT NULL,
    ftype_id smallint NOT NULL,
    version smallint NOT NULL,
    feat_hash character varying(40) NOT NULL,
    feat_desc character varying(150),
    felem_values text NOT NULL,
    anonymized character(1) NOT NULL
);
CREATE TABLE sz.sys_sequence (
    sequence_name character varying(50) NOT NULL,
    next_sequence bigint NOT NULL,
    cache_size bigint NOT NULL
);
CREATE TABLE sz.sys_status (
    system_code character varying(50) NOT NULL,
    last_touch_dt timestamp without time zone
);
CREATE TABLE sz.sys_vars (
    var_group character varying(25) NOT NULL,
    var_code character varying(25) NOT NULL,
    var_value character varying(25) NOT NULL,
    sys_lstupd_dt timestamp without time zone
);
COPY sz.dsrc_record (config_id, first_seen_dt, last_seen_dt, dsrc_id, record_id, ent_src_key, json_data) FROM stdin;
\.
COPY sz.lib_feat (lib_feat_id, ftype_id, version, feat_hash, feat_desc, felem_values, anonymized) FROM stdin;
\.
COPY sz.obs_ent (obs_ent_id, locking_id, last_touch_dt, dsrc_id, lock_dsrc_action, ent_src_key, features) FROM stdin;
\.
COPY sz.res_ent (res_ent_id, locking_id, last_touch_dt, ent_state, lock_dsrc_action) FROM stdin;
\.
COPY sz.res_ent_okey (obs_ent_id, res_ent_id, errule_id, match_key) FROM stdin;
\.
COPY sz.res_feat_ekey (res_ent_id, lib_feat_id, obs_ent_cnt, used_from_dt, used_thru_dt, ftype_id, suppressed, utype_code) FROM stdin;
\.
COPY sz.res_feat_stat (lib_feat_id, num_res_ent, num_res_ent_oom, ftype_id, candidate_cap_reached, scoring_cap_reached) FROM stdin;
\.
COPY sz.res_rel_ekey (res_ent_id, rel_ent_id, res_rel_id) FROM stdin;
\.
COPY sz.res_relate (res_rel_id, min_res_ent_id, max_res_ent_id, last_errule_id, is_disclosed, is_ambiguous, match_key, match_key_details, match_levels) FROM stdin;
\.
COPY sz.senzing_tune_saved_state (format, relation, item, revision, original, applied) FROM stdin;
1	sz.lib_feat	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.lib_feat	autovacuum_vacuum_insert_threshold	1	\N	50000000
1	sz.lib_feat	autovacuum_freeze_min_age	1	\N	0
1	sz.res_ent_okey	fillfactor	1	\N	70
1	sz.res_ent_okey	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_ent_okey	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.res_ent_okey	autovacuum_freeze_min_age	1	\N	0
1	sz.dsrc_record	fillfactor	1	\N	70
1	sz.dsrc_record	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.dsrc_record	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.dsrc_record	autovacuum_freeze_min_age	1	\N	0
1	sz.res_feat_ekey	fillfactor	1	\N	70
1	sz.res_feat_ekey	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_feat_ekey	autovacuum_vacuum_insert_threshold	1	\N	50000000
1	sz.res_feat_ekey	autovacuum_freeze_min_age	1	\N	0
1	sz.res_feat_ekey	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.res_feat_ekey	autovacuum_vacuum_threshold	1	\N	5000000
1	sz.res_feat_ekey	vacuum_index_cleanup	1	\N	off
1	sz.res_rel_ekey	fillfactor	1	\N	70
1	sz.res_rel_ekey	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_rel_ekey	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.res_rel_ekey	autovacuum_freeze_min_age	1	\N	0
1	sz.res_rel_ekey	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.res_rel_ekey	autovacuum_vacuum_threshold	1	\N	2000000
1	sz.res_ent	fillfactor	1	55	90
1	sz.res_ent	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_ent	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.res_ent	autovacuum_freeze_min_age	1	\N	5000000
1	sz.res_ent	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.res_ent	autovacuum_vacuum_threshold	1	\N	2000000
1	sz.obs_ent	fillfactor	1	\N	80
1	sz.obs_ent	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.obs_ent	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.obs_ent	autovacuum_freeze_min_age	1	\N	5000000
1	sz.obs_ent	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.obs_ent	autovacuum_vacuum_threshold	1	\N	2000000
1	sz.res_feat_stat	fillfactor	1	\N	70
1	sz.res_feat_stat	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_feat_stat	autovacuum_vacuum_insert_threshold	1	\N	50000000
1	sz.res_feat_stat	autovacuum_freeze_min_age	1	\N	5000000
1	sz.res_feat_stat	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.res_feat_stat	autovacuum_vacuum_threshold	1	\N	5000000
1	sz.res_feat_stat	vacuum_index_cleanup	1	\N	off
1	sz.res_relate	fillfactor	1	\N	70
1	sz.res_relate	autovacuum_vacuum_insert_scale_factor	1	\N	0
1	sz.res_relate	autovacuum_vacuum_insert_threshold	1	\N	20000000
1	sz.res_relate	autovacuum_freeze_min_age	1	\N	5000000
1	sz.res_relate	autovacuum_vacuum_scale_factor	1	\N	0
1	sz.res_relate	autovacuum_vacuum_threshold	1	\N	2000000
1	sz.sys_eval_queue	fillfactor	1	\N	70
1	sz.sys_eval_queue	autovacuum_vacuum_scale_factor	1	\N	0.005
1	sz.res_feat_ekey	covering_key	1	stock	tuned
1	sz.res_feat_ekey	secondary_index	1	stock	tuned
1	sz.sys_eval_queue	queue_index	1	stock	tuned
\.
COPY sz.sys_cfg (config_data_id, config_data, config_comments, sys_create_dt) FROM stdin;
\.
COPY sz.sys_codes_used (code_id, code_type, code) FROM stdin;
\.
COPY sz.sys_eval_queue (msg_id, dsrc_code, ent_src_key, msg) FROM stdin;
\.
COPY sz.sys_hw_check (lib_feat_id, ftype_id, version, feat_hash, feat_desc, felem_values, anonymized) FROM stdin;
\.
COPY sz.sys_sequence (sequence_name, next_sequence, cache_size) FROM stdin;
\.
COPY sz.sys_status (system_code, last_touch_dt) FROM stdin;
\.
COPY sz.sys_vars (var_group, var_code, var_value, sys_lstupd_dt) FROM stdin;
VERSION	SCHEMA	4.0	\N
\.
ALTER TABLE ONLY sz.dsrc_record
    ADD CONSTRAINT dsrc_record_pkey PRIMARY KEY (record_id, dsrc_id);
ALTER TABLE ONLY sz.lib_feat
    ADD CONSTRAINT lib_feat_pkey PRIMARY KEY (feat_hash, ftype_id, anonymized);
ALTER TABLE ONLY sz.obs_ent
    ADD CONSTRAINT obs_ent_pkey PRIMARY KEY (ent_src_key, dsrc_id);
ALTER TABLE ONLY sz.res_ent_okey
    ADD CONSTRAINT res_ent_okey_pkey PRIMARY KEY (obs_ent_id);
ALTER TABLE ONLY sz.res_ent
    ADD CONSTRAINT res_ent_pkey PRIMARY KEY (res_ent_id);
ALTER TABLE ONLY sz.res_feat_ekey
    ADD CONSTRAINT res_feat_ekey_pkey PRIMARY KEY (lib_feat_id, res_ent_id, utype_code) INCLUDE (obs_ent_cnt);
ALTER TABLE ONLY sz.res_feat_stat
    ADD CONSTRAINT res_feat_stat_pkey PRIMARY KEY (lib_feat_id);
ALTER TABLE ONLY sz.res_rel_ekey
    ADD CONSTRAINT res_rel_ekey_pkey PRIMARY KEY (res_ent_id, rel_ent_id) INCLUDE (res_rel_id);
ALTER TABLE ONLY sz.res_relate
    ADD CONSTRAINT res_relate_pkey PRIMARY KEY (res_rel_id);
ALTER TABLE ONLY sz.senzing_tune_saved_state
    ADD CONSTRAINT senzing_tune_saved_state_pkey PRIMARY KEY (relation, item, revision);
ALTER TABLE ONLY sz.sys_cfg
    ADD CONSTRAINT sys_cfg_pkey PRIMARY KEY (config_data_id);
ALTER TABLE ONLY sz.sys_codes_used
    ADD CONSTRAINT sys_codes_used_pkey PRIMARY KEY (code_type, code);
ALTER TABLE ONLY sz.sys_eval_queue
    ADD CONSTRAINT sys_eval_queue_pkey PRIMARY KEY (msg_id);
ALTER TABLE ONLY sz.sys_hw_check
    ADD CONSTRAINT sys_hw_check_pkey PRIMARY KEY (feat_hash, ftype_id, anonymized);
ALTER TABLE ONLY sz.sys_sequence
    ADD CONSTRAINT sys_sequence_pkey PRIMARY KEY (sequence_name);
ALTER TABLE ONLY sz.sys_status
    ADD CONSTRAINT sys_status_pkey PRIMARY KEY (system_code);
ALTER TABLE ONLY sz.sys_vars
    ADD CONSTRAINT sys_vars_pkey PRIMARY KEY (var_group, var_code);
CREATE INDEX dsrc_record_sk ON sz.dsrc_record USING btree (ent_src_key, dsrc_id);
CREATE UNIQUE INDEX lib_feat_sk ON sz.lib_feat USING btree (lib_feat_id);
CREATE UNIQUE INDEX obs_ent_sk ON sz.obs_ent USING btree (obs_ent_id);
CREATE INDEX res_ent_okey_sk ON sz.res_ent_okey USING btree (res_ent_id, obs_ent_id);
CREATE INDEX res_feat_ekey_sk ON sz.res_feat_ekey USING btree (res_ent_id, ftype_id);
CREATE UNIQUE INDEX sys_codes_used_sk ON sz.sys_codes_used USING btree (code_type, code_id);
CREATE UNIQUE INDEX sys_hw_check_sk ON sz.sys_hw_check USING btree (lib_feat_id);
GRANT SELECT ON TABLE sz.senzing_tune_saved_state TO PUBLIC;
