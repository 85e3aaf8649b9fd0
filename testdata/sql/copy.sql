CREATE TABLE t AS SELECT i AS id, CASE WHEN i % 3 > 0 THEN 'row ' || i END AS s, (i / 8)::DECIMAL(9,3) AS n, DATE '1969-12-25' + i::INTEGER AS d, [i, NULL] AS l FROM range(20) r(i);
COPY t TO 'all.parquet';
COPY (SELECT s, id FROM t WHERE id < 3) TO 'some.parquet' (FORMAT parquet, COMPRESSION zstd);

SELECT count(*) FROM (FROM t EXCEPT ALL FROM 'all.parquet');
----
0

FROM read_parquet('some.parquet') JOIN 'all.parquet' USING (id);
---- unordered
NULL|0|NULL|0.000|1969-12-25|[0, NULL]
row 1|1|row 1|0.125|1969-12-26|[1, NULL]
row 2|2|row 2|0.250|1969-12-27|[2, NULL]

CREATE TABLE u (id INTEGER NOT NULL, s VARCHAR, flag BOOLEAN DEFAULT true);
COPY u (s, id) FROM 'some.parquet';

FROM u;
---- unordered
0|NULL|true
1|row 1|true
2|row 2|true

COPY u FROM 'some.parquet';
---- error
3

FROM 'missing.parquet';
---- error
missing.parquet

COPY t TO 'x.parquet' (COMPRESSION 'squash');
---- error
squash
