CREATE TABLE t (id INTEGER NOT NULL, note VARCHAR DEFAULT 'none', n DECIMAL(5,1) DEFAULT 1 + 1);
INSERT INTO t VALUES (1, 'a', 1.25), (2, DEFAULT, NULL);
INSERT INTO t (n, id) VALUES (7, 3);
INSERT INTO t BY NAME SELECT 'd' AS note, 4 AS id;

FROM t;
---- unordered
1|a|1.3
2|none|NULL
3|none|7.0
4|d|2.0

DESCRIBE SELECT id + 1 AS next, n * n FROM t;
----
next|INTEGER|YES|NULL|NULL|NULL
(n * n)|DECIMAL(10,2)|YES|NULL|NULL|NULL

SELECT column_name, column_type, "null" FROM (DESCRIBE t);
---- unordered
id|INTEGER|NO
note|VARCHAR|YES
n|DECIMAL(5,1)|YES

-- A statement that fails changes nothing.
INSERT INTO t VALUES (5, 'e', 0), (NULL, 'f', 0);
---- error
NOT NULL

INSERT INTO t SELECT i, 'x', i * 3 FROM range(5000) r(i);
---- error
range

INSERT INTO t VALUES (1);
---- error
needs 3 values

UPDATE t SET id = nullif(id, 4);
---- error
NOT NULL

SELECT count(*), sum(id) FROM t;
----
4|10

-- Changes read the table as it was before them.
INSERT INTO t SELECT id + 10, note, n FROM t;
UPDATE t SET id = n, n = id WHERE n IS NOT NULL AND id > 10;
UPDATE t SET note = (SELECT count(*) FROM t o WHERE o.id < t.id) WHERE id <= 2;

FROM t;
---- unordered
1|0|1.3
2|2|NULL
3|none|7.0
4|d|2.0
1|0|11.0
12|none|NULL
7|none|13.0
2|2|14.0

UPDATE t SET note = v.note FROM (VALUES (3, 'three'), (99, 'no')) v(id, note) WHERE t.id = v.id;
DELETE FROM t WHERE n > (SELECT avg(n) FROM t);
DELETE FROM t USING (VALUES (1), (1)) v(id) WHERE t.id = v.id;

FROM t;
---- unordered
2|2|NULL
3|three|7.0
4|d|2.0
12|none|NULL

-- ALTER.
ALTER TABLE t ADD COLUMN flag BOOLEAN DEFAULT true;
ALTER TABLE t RENAME COLUMN note TO remark;
ALTER TABLE t DROP COLUMN n;
ALTER TABLE t RENAME TO u;

SELECT id, remark, flag FROM u;
---- unordered
2|2|true
3|three|true
4|d|true
12|none|true

FROM t;
---- error
"t"

ALTER TABLE u ADD COLUMN id INTEGER;
---- error
"id"

ALTER TABLE u DROP COLUMN nope;
---- error
"nope"

TRUNCATE u;

SELECT count(*) FROM u;
----
0

-- Constraints.
CREATE TABLE k (a INTEGER PRIMARY KEY, b INTEGER UNIQUE, c INTEGER CHECK (c > 0));
INSERT INTO k VALUES (1, NULL, 1), (2, NULL, NULL), (3, 3, 1);

INSERT INTO k VALUES (1, 5, 5);
---- error
PRIMARY KEY

UPDATE k SET b = 3;
---- error
UNIQUE

INSERT INTO k VALUES (9, 9, 0);
---- error
CHECK

SELECT a FROM k WHERE c = 1;
---- unordered
1
3

-- Schemas and views.
CREATE SCHEMA s;
CREATE TABLE s.k AS SELECT a * 2 AS a FROM k;
CREATE VIEW s.v (doubled) AS FROM s.k WHERE a > 2;
INSERT INTO s.k VALUES (100);

SELECT s.v.doubled FROM s.v;
---- unordered
4
6
100

SHOW TABLES;
----
k
u

SELECT table_schema, table_name, table_type FROM information_schema.tables;
---- unordered
main|k|BASE TABLE
main|u|BASE TABLE
s|k|BASE TABLE
s|v|VIEW

SELECT column_name, ordinal_position, data_type, is_nullable FROM information_schema.columns WHERE table_name = 'u';
---- unordered
id|1|INTEGER|NO
remark|2|VARCHAR|YES
flag|3|BOOLEAN|YES

CREATE TABLE k (a INTEGER);
---- error
already exists

CREATE TABLE IF NOT EXISTS k (z INTEGER);
CREATE OR REPLACE TABLE k AS SELECT sum(a) AS a FROM k;

FROM k;
----
6

CREATE TEMP TABLE k AS SELECT 'temporary' AS a;

FROM k;
----
temporary

DROP TABLE k;

FROM k;
----
6

CREATE TABLE twice (a INTEGER, A INTEGER);
---- error
"A"

DROP SCHEMA s;
---- error
CASCADE

DROP SCHEMA s CASCADE;
DROP TABLE IF EXISTS s.k;

DROP VIEW k;
---- error
table

-- Prepared statements and settings.
PREPARE marks AS SELECT ? + 1, ? || '!';

EXECUTE marks(1, 'a');
----
2|a!

PREPARE numbered AS SELECT i FROM range(10) r(i) WHERE i > $2 AND i < $1 ORDER BY i LIMIT $2;

EXECUTE numbered(9, 2);
----
3
4

PREPARE named AS SELECT $a * $b + $a;

EXECUTE named(b := 3, a := 2);
----
8

EXECUTE marks(1);
---- error
2

DEALLOCATE named;

EXECUTE named(a := 1, b := 1);
---- error
"named"

SET join_distributon = 'hash';
---- error
join_distribution

SET join_distribution = 'sideways';
---- error
mirror
