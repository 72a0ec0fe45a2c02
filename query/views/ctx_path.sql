-- The call path of a context: the names of its functions joined by ' > '. A loop,
-- line or instruction adds its own name last. The root's path is empty. Past 64 KiB,
-- the start of a path is given as <ctx ID>.
--
-- param ctx_id: A context.
-- returns VARCHAR
hpcq_path($db_number, ctx_id::INTEGER)
