CREATE TABLE k (a INTEGER, b INTEGER, c VARCHAR);
INSERT INTO k VALUES (1, NULL, 'x'), (2, NULL, 'x'), (3, 3, 'y');
CREATE INDEX by_c ON k (c DESC, a);

CREATE INDEX by_c ON k (a);
---- error
already exists

CREATE INDEX IF NOT EXISTS by_c ON k (a);
CREATE INDEX by_sum ON k ((a + b));

CREATE INDEX by_nothing ON k (nope);
---- error
"nope"

CREATE UNIQUE INDEX only_c ON k (c);
---- error
duplicate

CREATE UNIQUE INDEX only_b ON k (b DESC);

INSERT INTO k VALUES (4, 3, 'z');
---- error
duplicate

DROP INDEX only_b;
INSERT INTO k VALUES (4, 3, 'z');

DROP INDEX only_b;
---- error
does not exist

DROP INDEX IF EXISTS only_b;

SELECT a FROM k WHERE c > 'x';
---- unordered
3
4
