CREATE TABLE emp (id INTEGER, name VARCHAR, dept INTEGER, pay DECIMAL(8,2), boss INTEGER, hired DATE);
INSERT INTO emp VALUES (1, 'Ada', 10, 900, NULL, '2019-01-31'), (2, 'Bo', 10, 500.5, 1, '2020-02-29'), (3, 'Cy', 20, 500.5, 1, '2020-03-01'), (4, 'Di', 20, NULL, 3, NULL), (5, 'Ed', NULL, 300, 3, '2021-12-31'), (6, 'Flo', 40, 700, 5, '2020-03-01');
CREATE TABLE dept (dept INTEGER, title VARCHAR, budget INTEGER);
INSERT INTO dept VALUES (10, 'sales', 1500), (20, 'tools', 400), (30, 'legal', NULL), (NULL, 'none', 0);

-- USING and NATURAL merge their columns.
SELECT dept, id, title FROM emp JOIN dept USING (dept);
---- unordered
10|2|sales
20|4|tools
10|1|sales
20|3|tools

SELECT dept, emp.dept, dept.dept, id FROM emp FULL JOIN dept USING (dept);
---- unordered
10|10|10|1
10|10|10|2
20|20|20|3
20|20|20|4
NULL|NULL|NULL|5
40|40|NULL|6
30|NULL|30|NULL
NULL|NULL|NULL|NULL

SELECT * FROM dept NATURAL RIGHT JOIN (SELECT id, dept FROM emp);
---- unordered
10|sales|1500|2
20|tools|400|4
10|sales|1500|1
20|tools|400|3
NULL|NULL|NULL|5
40|NULL|NULL|6

SELECT * FROM (VALUES (1, 'a'), (2, 'b')) a(k, x) NATURAL FULL JOIN (VALUES (2, 'c'), (3, 'd')) b(k, y) NATURAL FULL JOIN (VALUES (3, 'e'), (1, 'f'), (NULL, 'g')) c(k, z);
---- unordered
3|NULL|d|e
1|a|NULL|f
NULL|NULL|NULL|g
2|b|c|NULL

SELECT count(*) FROM emp CROSS JOIN dept, range(3);
----
72

SELECT * FROM emp JOIN dept USING (title);
---- error
the left side does not have

SELECT dept FROM emp, dept d;
---- error
ambiguous

-- Semi and anti joins look at every candidate.
SELECT id FROM emp e SEMI JOIN emp o ON e.dept = o.dept AND e.id < o.id;
---- unordered
1
3

SELECT id FROM emp e ANTI JOIN emp o ON e.dept = o.dept AND e.id <> o.id;
---- unordered
5
6

SELECT id FROM emp ANTI JOIN dept ON pay < budget - 1000;
---- unordered
1
2
3
4
6

SELECT count(*) FROM emp ANTI JOIN dept USING (dept);
----
2

SELECT k FROM range(4) a(k) ANTI JOIN (SELECT i % 3 AS m, i FROM range(6000) r(i)) ON k = m AND i + k > 5999;
---- unordered
0
1
3

SELECT k FROM range(4) a(k) SEMI JOIN (SELECT i % 3 AS m, i FROM range(6000) r(i)) ON k = m AND i + k > 5997;
---- unordered
2
1

-- Outer joins: conditions without an equality, residuals, and padded constants.
SELECT id, title FROM emp FULL JOIN dept ON pay * 2 < budget;
---- unordered
2|sales
3|sales
5|sales
6|sales
NULL|tools
NULL|legal
NULL|none
1|NULL
4|NULL

SELECT id, title FROM emp RIGHT JOIN dept ON emp.dept = dept.dept OR budget = id - 1;
---- unordered
1|sales
2|sales
3|tools
4|tools
1|none
NULL|legal

SELECT a.id, b.id FROM emp a FULL JOIN emp b ON a.dept = b.dept AND a.id < b.id;
---- unordered
1|2
3|4
2|NULL
4|NULL
5|NULL
6|NULL
NULL|5
NULL|1
NULL|6
NULL|3

SELECT count(*), count(id), count(title) FROM emp FULL JOIN dept ON false;
----
10|6|4

SELECT id, one, fallback FROM emp LEFT JOIN (SELECT dept, 1 AS one, coalesce(budget, 7) AS fallback FROM dept) USING (dept);
---- unordered
1|1|1500
2|1|1500
3|1|400
4|1|400
5|NULL|NULL
6|NULL|NULL

SELECT id FROM emp LEFT JOIN (SELECT dept, 1 AS one FROM dept) USING (dept) WHERE one IS NULL;
---- unordered
5
6

SELECT id, title FROM emp LEFT JOIN dept ON emp.dept = dept.dept AND id > 2 WHERE coalesce(budget, 0) < 500;
---- unordered
4|tools
3|tools
5|NULL
1|NULL
2|NULL
6|NULL

SELECT id, title FROM emp LEFT JOIN (FROM dept WHERE false) USING (dept) WHERE id < 3;
---- unordered
1|NULL
2|NULL

SELECT e.id, b.id, title FROM emp e LEFT JOIN (emp b JOIN dept d ON b.dept = d.dept AND budget < 1000) ON e.boss = b.id;
---- unordered
1|NULL|NULL
2|NULL|NULL
3|NULL|NULL
4|3|tools
5|3|tools
6|NULL|NULL

-- Keys of different types, NULLs, zeros and NaNs.
SELECT id, title FROM emp JOIN dept ON emp.dept IS NOT DISTINCT FROM dept.dept;
---- unordered
2|sales
4|tools
5|none
1|sales
3|tools

SELECT a.id, b.id FROM emp a JOIN emp b ON a.boss = b.boss AND a.dept IS NOT DISTINCT FROM b.dept;
---- unordered
2|2
3|3
4|4
5|5
6|6

SELECT * FROM (VALUES (-1::TINYINT), (127::TINYINT), (0::TINYINT)) a(x) JOIN (VALUES (255::UBIGINT), (127::UBIGINT), (18446744073709551615::UBIGINT)) b(y) ON x = y;
----
127|127

SELECT * FROM (VALUES (1), (-1)) a(x) JOIN (VALUES (4294967297), (-1), (4294967295)) b(y) ON x = y;
----
-1|-1

SELECT * FROM (VALUES (1.5), (2.0), (15.0)) a(x) JOIN (VALUES (1.500::DECIMAL(30,3)), (0.015), (2)) b(y) ON x = y;
---- unordered
1.5|1.500
2.0|2.000

SELECT count(*) FROM (VALUES (0e0), ('-0.0'::DOUBLE), ('nan'::DOUBLE), (-'nan'::DOUBLE)) a(x) JOIN (VALUES ('-0.0'::FLOAT), ('nan'::FLOAT)) b(y) ON x = y;
----
4

SELECT count(*) FROM (VALUES (0e0), ('-0.0'::DOUBLE), ('nan'::DOUBLE), (-'nan'::DOUBLE)) a(x) GROUP BY x;
---- unordered
2
2

SELECT id FROM emp JOIN (VALUES (TIMESTAMP '2020-03-01'), (TIMESTAMP '2020-02-29 00:00:01')) v(t) ON hired = t;
---- unordered
3
6

SELECT count(*), count(DISTINCT a) FROM (SELECT repeat('x', 40) || i FROM range(300) r(i)) p(a) JOIN (SELECT repeat('x', 40) || 2 * i FROM range(300) r(i)) q(b) ON a = b;
----
150|150

SELECT count(*) FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 24 HOUR)) a(x) JOIN (VALUES (INTERVAL 30 DAY), (INTERVAL 1 DAY)) b(y) ON x = y;
----
2

SELECT * FROM (VALUES ([1, NULL]), ([2])) a(x) JOIN (VALUES ([1, NULL]), ([2, 3])) b(y) ON x = y;
----
[1, NULL]|[1, NULL]

-- ASOF.
CREATE TABLE price (dept INTEGER, since DATE, rate INTEGER);
INSERT INTO price VALUES (10, '2019-01-31', 1), (10, '2020-01-01', 2), (20, '2020-03-02', 3), (20, NULL, 4), (40, '2000-01-01', 5), (NULL, '2000-01-02', 6);

SELECT id, rate FROM emp e ASOF JOIN price p ON e.dept = p.dept AND hired >= since;
---- unordered
2|2
1|1
6|5

SELECT id, rate FROM emp e ASOF LEFT JOIN price p ON e.dept = p.dept AND hired > since;
---- unordered
2|2
5|NULL
6|5
1|NULL
3|NULL
4|NULL

SELECT id, rate FROM emp e ASOF LEFT JOIN price p ON since >= hired;
---- unordered
2|3
5|NULL
1|1
3|3
6|3
4|NULL

SELECT id, rate FROM (SELECT id, dept, hired AS since FROM emp) ASOF JOIN price USING (dept, since);
---- unordered
2|2
1|1
6|5

SELECT id FROM emp e ASOF JOIN price p ON e.dept = p.dept;
---- error
needs an inequality
