CREATE TABLE pairs (id INTEGER, k VARCHAR, m MAP(VARCHAR, INTEGER), p STRUCT(a INTEGER, b VARCHAR));

INSERT INTO pairs VALUES (1, 'x', map(['x', 'y'], [1, NULL]), {'a': 1, 'b': 'one'}), (2, 'q', map(['y'], [5]), {'a': NULL, 'b': 'two'}), (3, 'x', NULL, NULL);

SELECT id, p.a, p['b'], struct_extract(p, 'A'), struct_pack(n := id, inner_struct := p), row(id, k) FROM pairs ORDER BY id;
----
1|1|one|1|{'n': 1, 'inner_struct': {'a': 1, 'b': one}}|(1, x)
2|NULL|two|NULL|{'n': 2, 'inner_struct': {'a': NULL, 'b': two}}|(2, q)
3|NULL|NULL|NULL|{'n': 3, 'inner_struct': NULL}|(3, x)

SELECT id, m[k], m['y'], map_extract(m, k), map_contains(m, k), map_keys(m), map_values(m), map_entries(m), cardinality(m), map([k], [id]) FROM pairs ORDER BY id;
----
1|1|NULL|[1]|true|[x, y]|[1, NULL]|[{'key': x, 'value': 1}, {'key': y, 'value': NULL}]|2|{x=1}
2|NULL|5|[]|false|[y]|[5]|[{'key': y, 'value': 5}]|1|{q=2}
3|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|{x=3}

SELECT map([1, 1], [2, 3]);
---- error
must be unique

SELECT map([1], [2, 3]);
---- error
as many keys as values

SELECT struct_extract({'name': 1}, 'nme');
---- error
did you mean "name"
