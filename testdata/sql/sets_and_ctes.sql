CREATE TABLE emp (id INTEGER, name VARCHAR, dept INTEGER, pay DECIMAL(8,2), boss INTEGER, hired DATE);
INSERT INTO emp VALUES (1, 'Ada', 10, 900, NULL, '2019-01-31'), (2, 'Bo', 10, 500.5, 1, '2020-02-29'), (3, 'Cy', 20, 500.5, 1, '2020-03-01'), (4, 'Di', 20, NULL, 3, NULL), (5, 'Ed', NULL, 300, 3, '2021-12-31'), (6, 'Flo', 40, 700, 5, '2020-03-01');
CREATE TABLE dept (dept INTEGER, title VARCHAR, budget INTEGER);
INSERT INTO dept VALUES (10, 'sales', 1500), (20, 'tools', 400), (30, 'legal', NULL), (NULL, 'none', 0);

SELECT dept FROM emp UNION SELECT dept FROM dept;
---- unordered
10
NULL
30
20
40

SELECT dept FROM emp UNION ALL SELECT dept FROM dept ORDER BY dept DESC NULLS FIRST LIMIT 4;
----
NULL
NULL
40
30

SELECT dept FROM emp INTERSECT SELECT dept FROM dept;
---- unordered
10
NULL
20

SELECT dept FROM emp EXCEPT SELECT dept FROM dept;
----
40

SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept;
---- unordered
20
40
10

SELECT boss FROM emp INTERSECT ALL SELECT * FROM (VALUES (1), (1), (1), (3), (NULL), (NULL));
---- unordered
3
1
1
NULL

SELECT count(*), sum(m) FROM (SELECT i % 7 AS m FROM range(500) r(i) EXCEPT ALL SELECT i % 5 FROM range(300) r(i));
----
200|894

SELECT dept, pay FROM emp INTERSECT VALUES (20, NULL), (NULL, 300), (NULL, NULL);
---- unordered
20|NULL
NULL|300.00

SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 EXCEPT SELECT 4;
----
1

(SELECT id FROM emp ORDER BY id LIMIT 2) UNION ALL (SELECT id FROM emp ORDER BY id DESC LIMIT 1);
---- unordered
1
2
6

SELECT 1 UNION ALL SELECT 2.5 UNION ALL SELECT NULL;
---- unordered
1.0
2.5
NULL

SELECT 1 AS a, 2 AS b UNION ALL BY NAME SELECT 3 AS c, 4 AS a;
---- unordered
1|2|NULL
4|NULL|3

SELECT 1, 2 UNION SELECT 1;
---- error
same number of columns

VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
----
2.5|NULL
1.0|a

SELECT col1 FROM (VALUES (1, 2), (3, (SELECT max(id) FROM emp)));
---- unordered
2
6

-- A shared CTE runs once.
WITH r AS MATERIALIZED (SELECT random() AS x FROM range(10)) SELECT count(*) FROM r a JOIN r b USING (x);
----
10

WITH t AS (SELECT dept, sum(pay) AS total FROM emp GROUP BY dept) SELECT dept FROM t WHERE total > (SELECT avg(total) FROM t);
----
10

WITH t AS (FROM emp WHERE id > 1) SELECT a.id, b.id FROM t a, t b WHERE a.id = 2 AND b.dept = 20;
---- unordered
2|3
2|4

WITH a(x) AS (SELECT 1), b AS (SELECT x + 1 AS x FROM a) SELECT * FROM b, (WITH a AS (SELECT x * 10 AS y FROM b) FROM a);
----
2|20

WITH emp AS (SELECT max(id) AS id FROM emp) FROM emp;
----
6

WITH a AS (SELECT 1), a AS (SELECT 2) FROM a;
---- error
twice

-- Recursion.
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) SELECT count(*), sum(i) FROM n;
----
50|1275

WITH RECURSIVE n(i) AS (SELECT 0 UNION SELECT (i + 3) % 7 FROM n) FROM n;
---- unordered
0
3
6
2
5
1
4

WITH RECURSIVE chain AS (SELECT id, name AS path, 0 AS depth FROM emp WHERE boss IS NULL UNION ALL SELECT e.id, path || '/' || name, depth + 1 FROM emp e JOIN chain c ON e.boss = c.id) FROM chain;
---- unordered
1|Ada|0
3|Ada/Cy|1
2|Ada/Bo|1
5|Ada/Cy/Ed|2
4|Ada/Cy/Di|2
6|Ada/Cy/Ed/Flo|3

WITH RECURSIVE f(a, b) AS (VALUES (0::HUGEINT, 1::HUGEINT) UNION ALL SELECT b, a + b FROM f WHERE a < 1e20) SELECT max(a) FROM f;
----
135301852344706746049

WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT a.i + b.i FROM n a, n b WHERE a.i < 20) FROM n;
---- unordered
1
2
4
8
16
32

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 3;
---- unordered
1
2
3

WITH RECURSIVE n(i) AS (SELECT 1 WHERE false UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;
----
0

WITH RECURSIVE a(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM a WHERE i < 3), b(j) AS (SELECT i FROM a UNION ALL SELECT j * 10 FROM b WHERE j < 10) SELECT sum(j), (SELECT count(*) FROM a) FROM b;
----
66|3

WITH RECURSIVE walk(id, seen) AS (SELECT 6, [6] UNION ALL SELECT boss, list_append(seen, boss) FROM walk JOIN emp USING (id) WHERE boss IS NOT NULL) FROM walk;
---- unordered
6|[6]
5|[6, 5]
3|[6, 5, 3]
1|[6, 5, 3, 1]
