CREATE TABLE items (id INTEGER, s VARCHAR, n BIGINT);

INSERT INTO items VALUES (1, 'abc', 255), (2, 'é & more than twelve bytes', -1), (3, '', 0), (4, NULL, NULL);

SELECT id, md5(s), sha1(s), sha256(s) FROM items ORDER BY id;
----
1|900150983cd24fb0d6963f7d28e17f72|a9993e364706816aba3e25717850c26c9cd0d89d|ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
2|81feb781e0fd63dbc7613e37188eb5f7|7667f69a67f2ffa61054d6f21c61d842f1461990|e441ec677a7a9a1cff392bede85fd1eb35757ff994f40035f7f3b986b4c93625
3|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
4|NULL|NULL|NULL

SELECT id, hex(s), hex(n), bin(n), decode(unhex(hex(s))), to_base64(encode(s)), decode(from_base64(to_base64(encode(s)))) FROM items ORDER BY id;
----
1|616263|FF|11111111|abc|YWJj|abc
2|C3A92026206D6F7265207468616E207477656C7665206279746573|FFFFFFFFFFFFFFFF|1111111111111111111111111111111111111111111111111111111111111111|é & more than twelve bytes|w6kgJiBtb3JlIHRoYW4gdHdlbHZlIGJ5dGVz|é & more than twelve bytes
3||0|0|||
4|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, url_encode(s), url_decode(url_encode(s)), octet_length(encode(s)), to_base(abs(n), 36, 3) FROM items ORDER BY id;
----
1|abc|abc|3|073
2|%C3%A9%20%26%20more%20than%20twelve%20bytes|é & more than twelve bytes|27|001
3|||0|000
4|NULL|NULL|NULL|NULL

SELECT length(uuid()::VARCHAR), substring(uuid()::VARCHAR, 15, 1), uuid() = uuid();
----
36|4|false

SELECT unhex('xy');
---- error
not valid hexadecimal

SELECT decode(unhex('FF'));
---- error
not valid UTF-8

SELECT error('stop here');
---- error
stop here
