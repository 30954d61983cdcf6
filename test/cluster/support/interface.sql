-- The extension's objects and settings, one fact a line, to compare an update with a fresh install.
WITH members AS (
    SELECT classid, objid, pg_describe_object(classid, objid, 0) AS description
    FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
    WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND extname = 'senzing_tune'
), routines AS (
    SELECT p.*, CASE prokind WHEN 'p' THEN 'procedure ' ELSE 'function ' END || proname AS object
    FROM pg_proc p JOIN members ON classid = p.tableoid AND objid = p.oid
), relations AS (
    SELECT c.*,
           CASE relkind WHEN 'v' THEN 'view ' WHEN 'c' THEN 'type ' WHEN 'r' THEN 'table '
                        ELSE 'relation ' END || relname AS object
    FROM pg_class c
    WHERE (c.tableoid, c.oid) IN (SELECT classid, objid FROM members)
       OR ('pg_type'::regclass, c.reltype) IN (SELECT classid, objid FROM members)
), types AS (
    SELECT t.*, 'type ' || typname AS object
    FROM pg_type t JOIN members ON classid = t.tableoid AND objid = t.oid
    WHERE typcategory <> 'A' AND typrelid NOT IN (SELECT oid FROM relations WHERE relkind <> 'c')
), parameters AS (
    SELECT object, name, type, pg_get_function_arg_default(oid, n::integer) AS fallback,
           coalesce(mode IN ('o', 't'), false) AS is_result, mode,
           row_number() OVER (PARTITION BY oid, coalesce(mode IN ('o', 't'), false) ORDER BY n)
               AS position
    FROM routines,
         unnest(coalesce(proallargtypes, proargtypes::oid[]), proargnames, proargmodes)
             WITH ORDINALITY AS parameter (type, name, mode, n)
), privileges (object, owner, acl) AS (
    SELECT object, proowner, coalesce(proacl, acldefault('f', proowner)) FROM routines
    UNION ALL
    SELECT object, relowner, relacl FROM relations
    UNION ALL
    SELECT object, typowner, coalesce(typacl, acldefault('T', typowner)) FROM types
    UNION ALL
    SELECT 'schema ' || nspname, nspowner, nspacl FROM pg_namespace WHERE nspname = 'senzing_tune'
), facts (object, section, position, fact) AS (
    SELECT object, 1, 0,
           concat_ws(' ', 'returns', CASE WHEN proretset THEN 'setof' END,
                     format_type(prorettype, NULL))
    FROM routines
    UNION ALL
    SELECT object, 2, 0,
           concat_ws(', ',
                     CASE provolatile WHEN 'v' THEN 'volatile' WHEN 's' THEN 'stable'
                                      ELSE 'immutable' END,
                     CASE WHEN proisstrict THEN 'strict' END,
                     CASE WHEN prosecdef THEN 'security definer' END)
    FROM routines
    UNION ALL
    SELECT object, 3 + is_result::integer, position,
           concat_ws(' ', CASE WHEN is_result THEN 'column' ELSE 'argument' END, position,
                     CASE mode WHEN 'v' THEN 'variadic' WHEN 'b' THEN 'inout' END,
                     name, format_type(type, NULL), 'default ' || fallback)
    FROM parameters
    UNION ALL
    SELECT object, 4, position,
           concat_ws(' ', 'column', position, attname, format_type(atttypid, atttypmod),
                     CASE WHEN attnotnull THEN 'not null' END,
                     'default ' || pg_get_expr(adbin, adrelid))
    FROM (SELECT object, a.*, row_number() OVER (PARTITION BY attrelid ORDER BY attnum) AS position
          FROM relations r JOIN pg_attribute a ON attrelid = r.oid
          WHERE attnum > 0 AND NOT attisdropped) AS columns
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    -- Version 18 lists NOT NULL here too.
    SELECT object, 5, 0, pg_get_constraintdef(c.oid)
    FROM relations r JOIN pg_constraint c ON conrelid = r.oid WHERE contype <> 'n'
    UNION ALL
    SELECT object, 6, 0, 'dumped ' || condition
    FROM pg_extension, unnest(extconfig, extcondition) AS dumped (relation, condition)
    JOIN relations r ON r.oid = relation
    UNION ALL
    SELECT object, 1, 0, format('read by %s, written by %s', typinput, typoutput)
    FROM types WHERE typtype = 'b'
    UNION ALL
    SELECT object, 7, 0,
           format('%s for %s', privilege_type,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM privileges, aclexplode(acl) WHERE grantee <> owner
    UNION ALL
    SELECT description, 1, 0, 'exists' FROM members
    WHERE classid NOT IN ('pg_proc'::regclass, 'pg_class'::regclass, 'pg_type'::regclass)
    UNION ALL
    SELECT 'setting ' || name, 1, position, fact
    FROM pg_settings,
         unnest(ARRAY[vartype || coalesce(' in ' || unit, ''), 'default ' || quote_literal(boot_val),
                      'from ' || min_val || ' to ' || max_val, 'context ' || context]
                || ARRAY(SELECT 'takes ' || unnest(enumvals)))
             WITH ORDINALITY AS property (fact, position)
    WHERE starts_with(name, 'senzing_tune.') AND fact IS NOT NULL
)
SELECT object || ': ' || fact FROM facts
ORDER BY object COLLATE "C", section, position, fact COLLATE "C"
