SET threads = 2;

-- The first worker meets the limit at once. The other leaves its morsel, which would take minutes.
SELECT a.range FROM range(1000000) a, range(100000) b WHERE a.range + b.range = 5000 LIMIT 1;
----
0
