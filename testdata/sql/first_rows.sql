CREATE TABLE log AS SELECT i AS id, CASE WHEN i % 997 > 0 THEN i // 3 END AS rising, (i * 7919 % 10007) / 8 - 300 AS f, 'entry ' || i * 31 % 5003 AS s, i % 5 AS kind FROM range(9000) t(i);
CREATE TABLE kinds AS SELECT i AS kind, 10 - i AS weight FROM range(4) t(i);

SELECT id FROM log ORDER BY rising DESC, id LIMIT 4;
---- unordered
8997
8998
8999
8994

SELECT id FROM log ORDER BY rising DESC NULLS FIRST, id DESC LIMIT 2 OFFSET 9;
---- unordered
0
8999

SELECT id FROM log ORDER BY rising NULLS FIRST, id DESC LIMIT 2;
---- unordered
8973
7976

SELECT id FROM log ORDER BY s DESC, id LIMIT 3;
---- unordered
355
5358
2453

SELECT id FROM (SELECT id, CASE WHEN id = 8000 THEN 'nan'::DOUBLE ELSE f END AS f FROM log) ORDER BY f DESC, id LIMIT 3;
---- unordered
8000
1040
2080

SELECT id, weight FROM log LEFT JOIN kinds USING (kind) ORDER BY weight NULLS FIRST, id DESC LIMIT 2;
---- unordered
8999|NULL
8994|NULL

SELECT id, k.kind FROM log l FULL JOIN kinds k ON l.rising = k.kind + 2998 ORDER BY rising NULLS FIRST, k.kind, id LIMIT 3;
---- unordered
NULL|2
NULL|3
0|NULL

SELECT rising, count(*), list(id ORDER BY id) FROM log GROUP BY rising ORDER BY rising DESC LIMIT 2;
---- unordered
2999|3|[8997, 8998, 8999]
2998|3|[8994, 8995, 8996]

SELECT x FROM (SELECT id AS x FROM log UNION ALL SELECT 8998 + kind FROM kinds) ORDER BY x DESC LIMIT 5;
---- unordered
9001
9000
8999
8999
8998

SELECT date_trunc('hour', t), date_trunc('day', t), t - INTERVAL '1 day 90 minutes', minute(t) FROM (VALUES (TIMESTAMP '1969-12-31 22:30:01'), ('1960-01-01'), ('2020-02-29 23:59:59.9'), (NULL)) v(t);
---- unordered
1969-12-31 22:00:00|1969-12-31 00:00:00|1969-12-30 21:00:01|30
1960-01-01 00:00:00|1960-01-01 00:00:00|1959-12-30 22:30:00|0
2020-02-29 23:00:00|2020-02-29 00:00:00|2020-02-28 22:29:59.9|59
NULL|NULL|NULL|NULL
