CREATE TABLE notes (id INTEGER, s VARCHAR, p VARCHAR);

INSERT INTO notes VALUES (1, 'a long line that ends in spec', '%spec'), (2, 'ial requests begin this long line', 'ial%line'), (3, 'some special kind of requests', '%k_nd%'), (4, NULL, '%'), (5, '', '_'), (6, 'Émile 100%', '_mile%'), (7, 'ab12cd345', NULL);

SELECT id, s LIKE '%special%requests%', s LIKE '%special%', s LIKE 'a%', s LIKE '%line', s LIKE '', s LIKE '%', s LIKE 'a_1%5', s LIKE p, s NOT LIKE p FROM notes ORDER BY id;
----
1|false|false|true|false|false|true|false|true|false
2|false|false|false|true|false|true|false|true|false
3|true|true|false|false|false|true|false|true|false
4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
5|false|false|false|false|true|true|false|false|true
6|false|false|false|false|false|true|false|true|false
7|false|false|true|false|false|true|true|NULL|NULL

SELECT id, s ILIKE 'éMILE%', s ILIKE upper(p), s LIKE '%!%' ESCAPE '!', s GLOB '[a-c]*', s GLOB '?mile*', s GLOB '*[!e]' FROM notes ORDER BY id;
----
1|false|true|false|true|false|true
2|false|true|false|false|false|false
3|false|true|false|false|false|true
4|NULL|NULL|NULL|NULL|NULL|NULL
5|false|false|false|false|false|false
6|true|true|true|false|true|true
7|false|NULL|false|true|false|true

SELECT id, regexp_matches(s, '\d+'), regexp_matches(s, 'LONG', 'i'), s SIMILAR TO 'a.*', regexp_extract(s, '([a-z]+)(\d+)', 2), regexp_extract_all(s, '\d+') FROM notes ORDER BY id;
----
1|false|true|true||[]
2|false|true|false||[]
3|false|false|false||[]
4|NULL|NULL|NULL|NULL|NULL
5|false|false|false||[]
6|true|false|false||[100]
7|true|false|true|12|[12, 345]

SELECT id, regexp_replace(s, '[aeiou]', '_'), regexp_replace(s, '(\d)', '<\1>', 'g'), regexp_split_to_array(s, '\s+') FROM notes ORDER BY id;
----
1|_ long line that ends in spec|a long line that ends in spec|[a, long, line, that, ends, in, spec]
2|_al requests begin this long line|ial requests begin this long line|[ial, requests, begin, this, long, line]
3|s_me special kind of requests|some special kind of requests|[some, special, kind, of, requests]
4|NULL|NULL|NULL
5|||['']
6|Ém_le 100%|Émile <1><0><0>%|[Émile, 100%]
7|_b12cd345|ab<1><2>cd<3><4><5>|[ab12cd345]

SELECT repeat('a', 200) LIKE '%a_%a_%a_%a_%a_%a_%a_%a_%b_', regexp_extract('2020-05', '(\d+)-(\d+)', ['y', 'm']), regexp_extract_all('abc', '(x)?b', 1);
----
false|{'y': 2020, 'm': 05}|[NULL]

SELECT regexp_matches('a', '(');
---- error
not a regular expression

SELECT 'a' LIKE 'a' ESCAPE 'xy';
---- error
one character
