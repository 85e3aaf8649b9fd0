CREATE TABLE v AS FROM (VALUES (1, [1, 2], [3, 4]), (2, [0, 0], [1, 2]), (3, [], []), (4, NULL, [1]), (5, [1.5, -2, 4], [3, -4, 8])) t(id, a, b);

SELECT list_dot_product(a, b), list_distance(a, b), list_cosine_similarity(a, b), a <=> b, a <-> b FROM v WHERE id <> 2 ORDER BY id;
----
11.0|2.8284271247461903|0.9838699100999074|0.01613008990009257|2.8284271247461903
0.0|0.0|NULL|NULL|0.0
NULL|NULL|NULL|NULL|NULL
44.5|4.716990566028302|1.0|0.0|4.716990566028302

SELECT isnan(list_cosine_similarity(a, b)), typeof(list_distance(a, b)), list_distance(a::FLOAT[], b::FLOAT[]), typeof(list_distance([1], [2])) FROM v WHERE id = 2;
----
true|DOUBLE|2.236068|DOUBLE

SELECT list_distance([1, NULL], [1, 2]);
---- error
NULL

SELECT list_distance([1], [1, 2]);
---- error
one length

