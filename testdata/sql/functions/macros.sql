SELECT geomean(x), weighted_avg(x, w) FROM (VALUES (1, 1), (4, 3), (NULL, 9), (2, NULL)) v(x, w);
----
2.0|3.25

SELECT fdiv(-7, 2), fmod(-7, 2), days_in_month(DATE '2024-02-03'), ago('1 day') < now(), not_like_escape('a%', 'a!%', '!'), cast_to_type('7', 1);
----
-4.0|1.0|29|true|false|7

SELECT generate_subscripts(['a', 'b'], 1), regexp_split_to_table('x1y22z', '\d+');
---- unordered
1|x
2|y
NULL|z

SELECT list_string_agg([1, NULL, 2]), list_string_agg([]), map_contains_value(MAP {1: 2}, 2), map_contains_entry(MAP {1: 2}, 1, 3);
----
1,2|NULL|true|false

SELECT struct_insert({a: 1}, b := 'x'), struct_update({a: 1, b: 2}, a := [1], c := 3);
----
{'a': 1, 'b': x}|{'a': [1], 'b': 2, 'c': 3}

SELECT struct_insert({a: 1}, a := 2);
---- error
two fields

SELECT fdiv(1);
---- error
takes 2 arguments

SELECT hash(1), hash(-1), hash(-1::BIGINT), hash(NULL), hash(1, 2), hash(1.5::DOUBLE), hash(''), hash('a'), hash('a text of more than twelve bytes'), hash(DATE '2020-01-01');
----
4717996019076358352|4739667815145166545|4939931809569846361|13787848793156543929|6530802887144669425|1706605666616485939|5104928228550385088|12561829011207016135|17041401554102627976|3044828828311488314

SELECT hash('-0.0'::DOUBLE) = hash(0e0), hash(INTERVAL 1 DAY) = hash(INTERVAL 24 HOUR), hash([1, 2]) = hash([2, 1]);
----
true|true|false

SELECT strip_accents('Crème brûlée, mühle, 한글'), length(nfc_normalize('e' || chr(769)));
----
Creme brulee, muhle, 한글|1
