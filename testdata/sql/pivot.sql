CREATE TABLE c AS FROM (VALUES ('NL', 'A', 2000, 1, 1.5), ('NL', 'A', 2010, 2, NULL), ('US', 'B', 2000, 3, 2.5), ('US', 'B', NULL, 4, 1), ('US', 'C', 900, 5, 1)) t(country, name, y, p, q);

PIVOT c ON y USING sum(p);
---- unordered
NL|A|1.5|1|NULL|NULL
NL|A|NULL|NULL|2|NULL
US|B|1.0|NULL|NULL|NULL
US|B|2.5|3|NULL|NULL
US|C|1.0|NULL|NULL|5

SELECT country, "2000" + "900" FROM (PIVOT c ON y GROUP BY country);
---- unordered
US|2
NL|1

SELECT "2000_sum(p)", "2010_m" FROM (PIVOT c ON y USING sum(p), max(q) m GROUP BY country);
---- unordered
3|NULL
1|NULL

SELECT y, US_B, NL_C FROM (PIVOT c ON country, name USING sum(p) GROUP BY y);
---- unordered
NULL|4|NULL
900|NULL|NULL
2000|3|NULL
2010|NULL|NULL

PIVOT c ON country || '-' || name USING sum(p) + 1;
---- unordered
2000|1.5|2|NULL|NULL
2010|NULL|3|NULL|NULL
2000|2.5|NULL|4|NULL
NULL|1.0|NULL|5|NULL
900|1.0|NULL|NULL|6

SELECT "a_count_star()", NULL_l, "2010_l" FROM (PIVOT c ON y IN (2000 AS a, 2010, NULL) USING count(*), list(p) l GROUP BY country);
---- unordered
1|[4]|NULL
1|NULL|[2]

PIVOT c USING sum(p) GROUP BY country;
---- unordered
US|12
NL|3

FROM c PIVOT (sum(p) FOR y IN (2000, 2010) country IN (NL, 'US') GROUP BY name) AS z(a, b);
---- unordered
A|1|NULL|2|NULL
B|NULL|3|NULL|NULL
C|NULL|NULL|NULL|NULL

SELECT z."2000_t" FROM c PIVOT (sum(p) AS t FOR y IN (2000, 2010)) z;
---- unordered
1
NULL
NULL
3
NULL

PIVOT c ON y IN (SELECT y FROM c WHERE y > 1000 ORDER BY y DESC) USING sum(p) GROUP BY country ORDER BY country DESC LIMIT 1;
----
US|NULL|3

PIVOT c ON p > 2 USING min(q) GROUP BY country;
---- unordered
US|NULL|1.0
NL|1.5|NULL

PIVOT (SELECT y, p FROM c) ON y USING sum(p);
---- unordered
4|2|5

WITH a AS (FROM c WHERE p > 1), b AS (PIVOT a ON country USING max(p) GROUP BY name) SELECT b.*, a.p FROM b JOIN a USING (name);
---- unordered
A|2|NULL|2
B|NULL|4|3
B|NULL|4|4
C|NULL|5|5

PIVOT (PIVOT c ON country USING sum(p) GROUP BY name) ON name USING sum(US);
---- unordered
NULL|NULL|7|5
3|NULL|NULL|NULL

SELECT p, (SELECT "2000" FROM (PIVOT (SELECT y, p FROM c WHERE c.p <= o.p) ON y IN (2000) USING sum(p))) FROM c o;
---- unordered
1|1
2|1
3|4
4|4
5|4

SELECT name_1, value FROM (UNPIVOT c ON p, q);
---- unordered
p|1.0
q|1.5
p|2.0
p|3.0
q|2.5
p|4.0
q|1.0
p|5.0
q|1.0

UNPIVOT c ON p AS pp, q + 1 INTO NAME k VALUE v;
---- unordered
NL|A|2000|pp|1.0
NL|A|2000|q|2.5
NL|A|2010|pp|2.0
US|B|2000|pp|3.0
US|B|2000|q|3.5
US|B|NULL|pp|4.0
US|B|NULL|q|2.0
US|C|900|pp|5.0
US|C|900|q|2.0

UNPIVOT c ON COLUMNS(* EXCLUDE (country, name));
---- unordered
NL|A|y|2000.0
NL|A|p|1.0
NL|A|q|1.5
NL|A|y|2010.0
NL|A|p|2.0
US|B|y|2000.0
US|B|p|3.0
US|B|q|2.5
US|B|p|4.0
US|B|q|1.0
US|C|y|900.0
US|C|p|5.0
US|C|q|1.0

UNPIVOT c ON (y, p), (p, q) AS z INTO NAME k VALUES v, w;
---- unordered
NL|A|y_p|2000|1.0
NL|A|z|1|1.5
NL|A|y_p|2010|2.0
US|B|y_p|2000|3.0
US|B|z|3|2.5
US|B|z|4|1.0
US|C|y_p|900|5.0
US|C|z|5|1.0

SELECT u.k, count(*), sum(v) FROM c UNPIVOT INCLUDE NULLS (v FOR k IN (p, 'q' AS Q2)) u GROUP BY ALL;
---- unordered
Q2|5|6.0
p|5|15.0

FROM c UNPIVOT ((v, w) FOR k IN ((q, p), (y, p)));
---- unordered
NL|A|q_p|1.5|1
NL|A|y_p|2000.0|1
NL|A|y_p|2010.0|2
US|B|q_p|2.5|3
US|B|y_p|2000.0|3
US|B|q_p|1.0|4
US|C|q_p|1.0|5
US|C|y_p|900.0|5

UNPIVOT (PIVOT c ON y USING sum(p) GROUP BY country) ON 2000, "900" INTO NAME y VALUE p;
---- unordered
US|NULL|2000|3
US|NULL|900|5
NL|2|2000|1

PIVOT c ON y USING p;
---- error
must have an aggregate

PIVOT c ON y IN (1, 1) USING sum(p);
---- error
twice

PIVOT c ON y USING sum(p) + geomean(p);
---- error
geomean in a PIVOT

CREATE VIEW v AS PIVOT c ON y;
---- error
not listed with IN

PIVOT range(70000) ON range;
---- error
limit of 65536 columns

UNPIVOT c ON p + q;
---- error
exactly one column

UNPIVOT c ON p, nothing_;
---- error
nothing_

UNPIVOT c ON name, p;
---- error
VARCHAR

UNPIVOT c ON (p, q);
---- error
this entry has 2

CREATE TABLE d AS SELECT i % 3 AS k, i AS x FROM range(10) t(i);

CREATE VIEW w AS PIVOT d ON k IN (0, 1) USING sum(x);

FROM w;
----
18|12

CREATE TABLE e AS PIVOT d ON k USING sum(x);

FROM e;
----
18|12|15

