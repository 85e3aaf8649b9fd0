SELECT p, parse_filename(p), parse_filename(p, true), parse_dirname(p), parse_dirpath(p) FROM (VALUES ('/a/b/c.tar.gz'), ('a\b.x'), ('a/b/'), ('/'), (''), ('x'), ('/a'), ('//a//b'), ('.rc'), ('a.b/c'), (NULL), ('a long folder/a long name of a file.csv')) t(p);
---- unordered
/a/b/c.tar.gz|c.tar.gz|c.tar|/|/a/b
a\b.x|b.x|b|a|a
a/b/|||a|a/b
/|||/|/
||||
x|x|x||
/a|a|a|/|
//a//b|b|b|/|//a/
.rc|.rc|||
a.b/c|c|c|a.b|a.b
NULL|NULL|NULL|NULL|NULL
a long folder/a long name of a file.csv|a long name of a file.csv|a long name of a file|a long folder|a long folder

SELECT n, format_bytes(n), formatReadableDecimalSize(n) FROM (VALUES (0), (1), (-1), (1023), (1024), (-1999999), (1048575), (9223372036854775807), (NULL)) t(n);
---- unordered
0|0 bytes|0 bytes
1|1 byte|1 byte
-1|-1 byte|-1 byte
1023|1023 bytes|1.0 kB
1024|1.0 KiB|1.0 kB
-1999999|-1.9 MiB|-1.9 MB
1048575|1023.9 KiB|1.0 MB
9223372036854775807|8191.9 PiB|9223.3 PB
NULL|NULL|NULL

