SET default_null_order = 'nulls_first';

SELECT x, rank() OVER (ORDER BY x DESC), rank() OVER (ORDER BY x NULLS LAST) FROM (VALUES (1), (NULL), (2)) v(x) ORDER BY x;
----
NULL|1|3
1|3|1
2|2|2

RESET default_null_order;

SELECT x FROM (VALUES (1), (NULL)) v(x) ORDER BY x DESC;
----
1
NULL

SET integer_division = true;

SELECT 7 / 2, -7 / 2, 7.0 / 2, 7e0 / 2, INTERVAL 1 DAY / 2;
---- error
no form of "//" takes (INTERVAL, INTEGER); it needs 2 to 2 numbers, so
