SELECT 7 / 2, 7 // 2, -7 // 2, -7 % 3, 7.5 % 2, 2 ** 10, 1.5 * 2.25, 1.5 + 100, 1.0 / 3, 1e0 / 0;
----
3.5|3|-3|-1|1.5|1024.0|3.375|101.5|0.3333333333333333|inf

SELECT typeof(1), typeof(3000000000), typeof(1.50), typeof(1e0), typeof(1::TINYINT + 1), typeof(1::UINTEGER + 1::INTEGER), typeof(1.5 * 1.5), typeof(1.5 + 1::FLOAT);
----
INTEGER|BIGINT|DECIMAL(3,2)|DOUBLE|TINYINT|BIGINT|DECIMAL(4,2)|FLOAT

SELECT 2147483647 + 1;
---- error
range

SELECT 127::TINYINT * 2::TINYINT;
---- error
range

SELECT -x FROM (VALUES (-9223372036854775807 - 1)) v(x);
---- error
range

SELECT 0::UINTEGER - 1::UINTEGER;
---- error
range

SELECT 99999999999999999999999999999999999999::DECIMAL(38,0) + 1;
---- error
range

SELECT 1 // 0;
---- error
division by zero in 1 // 0; NULLIF(divisor, 0) gives NULL instead

SELECT 1 % 0;
---- error
division by zero in 1 % 0; NULLIF(divisor, 0) gives NULL instead

-- Narrowing rounds away from zero.
SELECT x::DECIMAL(4,1), x::DECIMAL(20,0), x::INTEGER, x::DECIMAL(30,3)::DECIMAL(9,2) FROM (VALUES (0.05), (-0.05), (2.5), (-2.5), (1.005), (-1.005), (0.449), (99.95)) v(x);
---- unordered
0.1|0|0|0.05
-0.1|0|0|-0.05
2.5|3|3|2.50
-2.5|-3|-3|-2.50
1.0|1|1|1.01
-1.0|-1|-1|-1.01
0.4|0|0|0.45
100.0|100|100|99.95

SELECT 2.5::DOUBLE::INTEGER, 3.5::DOUBLE::INTEGER, '2.5'::INTEGER, '1e2'::INTEGER, ' 7 '::TINYINT, '0x1F'::INTEGER, '1_000'::INTEGER, 0.125::DOUBLE::DECIMAL(3,2);
----
2|4|3|100|7|31|1000|0.13

SELECT 99.95::DECIMAL(3,1);
---- error
range

SELECT TRY_CAST('x' AS INTEGER), TRY_CAST(300 AS TINYINT), TRY_CAST('2023-02-29' AS DATE), TRY_CAST('nan'::DOUBLE AS INTEGER), TRY_CAST(-1 AS UBIGINT), TRY_CAST('maybe' AS BOOLEAN);
----
NULL|NULL|NULL|NULL|NULL|NULL

SELECT 'x'::INTEGER;
---- error
INTEGER

SELECT 1e15::VARCHAR, 1e16::VARCHAR, 1e-5::VARCHAR, 0.1::FLOAT::VARCHAR, (-0.5)::VARCHAR, 'yes'::BOOLEAN, true::INTEGER, '\xAAb'::BLOB;
----
1000000000000000.0|1e+16|1e-05|0.1|-0.5|true|1|\xAAb

-- Instants before 1970 round down.
SELECT t::DATE, t::TIME, date_trunc('second', t), date_trunc('day', t), epoch_ms(t), year(t), time_bucket(INTERVAL 1 HOUR, t) FROM (VALUES (TIMESTAMP '1969-12-31 23:59:59.5'), ('1900-03-01 00:00:00.001'), ('1969-12-31')) v(t);
---- unordered
1969-12-31|23:59:59.5|1969-12-31 23:59:59|1969-12-31 00:00:00|-500|1969|1969-12-31 23:00:00
1900-03-01|00:00:00.001|1900-03-01 00:00:00|1900-03-01 00:00:00|-2203891199999|1900|1900-03-01 00:00:00
1969-12-31|00:00:00|1969-12-31 00:00:00|1969-12-31 00:00:00|-86400000|1969|1969-12-31 00:00:00

SELECT DATE '2024-01-31' + INTERVAL 1 MONTH, DATE '2024-03-01' - 1, DATE '2024-03-01' - DATE '2023-03-01', TIMESTAMP '2024-03-01' - TIMESTAMP '2024-02-27 12:00:00', TIME '23:00' + INTERVAL 2 HOUR;
----
2024-02-29 00:00:00|2024-02-29|366|2 days 12:00:00|01:00:00

SELECT TIMESTAMPTZ '2024-01-01 00:00:00+05:30', '2024-01-01T10:00:00Z'::TIMESTAMP, 'infinity'::DATE, '-infinity'::TIMESTAMP, DATE '0001-01-01' - 1;
----
2023-12-31 18:30:00+00|2024-01-01 10:00:00|infinity|-infinity|0001-12-31 (BC)

SELECT INTERVAL '1 year 14 months 3 days 04:05:06.7', INTERVAL 90 MINUTE * 2, -INTERVAL '1 day', INTERVAL 1 MONTH = INTERVAL 30 DAY, INTERVAL '1.5 days';
----
2 years 2 months 3 days 04:05:06.7|03:00:00|-1 day|true|1 day 12:00:00

SELECT u FROM (VALUES ('80000000-0000-0000-0000-000000000000'::UUID), ('{7FFFFFFF-0000-0000-0000-000000000000}'), ('00000000000000000000000000000001')) v(u) ORDER BY u;
----
00000000-0000-0000-0000-000000000001
7fffffff-0000-0000-0000-000000000000
80000000-0000-0000-0000-000000000000

SELECT '[1, NULL, 3]'::INTEGER[], [1.5, 2]::VARCHAR[], {a: 1, b: 'x y'}::VARCHAR, '{a: 2}'::STRUCT(a BIGINT), [1, 2] < [1, 2, 0];
----
[1, NULL, 3]|[1.5, 2.0]|{'a': 1, 'b': x y}|{'a': 2}|true

SELECT DATE '2024-01-01' + 'x'::BLOB;
---- error
no function matches

SELECT 1::INTEGR;
---- error
"integer"

-- An integer literal gives way only to the types before it, counting from ELSE.
SELECT typeof(CASE WHEN true THEN 1 WHEN false THEN 2::UTINYINT ELSE 3 END), typeof(CASE WHEN true THEN 1 WHEN false THEN 2 ELSE 3::UTINYINT END);
----
INTEGER|UTINYINT

SELECT TIMESTAMPTZ '2021-01-31' - INTERVAL '14 months 3 days 4 hours', TIMESTAMP '2021-01-31' - INTERVAL '14 months 3 days 4 hours', epoch_ms(TIME '23:59:59.999999'), overlay('abcdef' PLACING '12' FROM 2 FOR -3);
----
2019-11-27 20:00:00+00|2019-11-26 20:00:00|86399999|a12def

-- Casts of lists and structs that are written out.
SELECT [1, 2.5]::INT[], [[1], [], NULL]::VARCHAR[][], {'a': 1, 'b': '2'}::STRUCT(b INT, a TEXT), {'a': [1.55]}::STRUCT(a DECIMAL(3, 1)[]), [[1.5]::INT[]]::DOUBLE[][];
----
[1, 3]|[[1], [], NULL]|{'b': 2, 'a': 1}|{'a': [1.6]}|[[2.0]]
