SET threads = 2;

-- The first worker meets the limit at once. The other leaves its morsel, which would take minutes.
SELECT a.range FROM range(1000000) a, range(100000) b WHERE a.range + b.range = 5000 LIMIT 1;
----
0

-- The memory limit holds while a single batch fans out into billions of pairs.
SET memory_limit = '20MB';

SELECT length(string_agg(a.range::VARCHAR || b.range::VARCHAR)) FROM range(100000) a, range(100000) b;
---- error

RESET memory_limit;
