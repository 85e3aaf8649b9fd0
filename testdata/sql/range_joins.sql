CREATE TABLE events AS SELECT i AS id, i % 3 AS kind, CASE WHEN i % 50 > 0 THEN i * 37 % 1000 END AS at_, 'name ' || i * 7 % 100 AS name FROM range(300) t(i);
CREATE TABLE spans AS SELECT i AS id, i % 3 AS kind, CASE WHEN i % 41 > 0 THEN i * 91 % 1000 END AS lo,
  CASE WHEN i = 11 THEN 5000 WHEN i % 43 > 0 THEN i * 91 % 1000 + i % 7 END AS hi, 'name ' || i % 90 AS name FROM range(260) t(i);

SELECT count(*), sum(e.id * s.id) FROM events e JOIN spans s ON e.at_ BETWEEN s.lo AND s.hi;
---- unordered
585|6157436

SELECT count(*), sum(e.id * s.id) FROM events e JOIN spans s ON e.kind = s.kind AND s.hi > e.at_ AND s.lo < e.at_ + 3;
---- unordered
234|3185740

SELECT count(*), count(s.id), count(e.id), sum(e.id * s.id) FROM events e FULL JOIN spans s ON s.lo >= e.at_ - 2 AND s.lo < e.at_ + 2 AND s.id <> e.id;
---- unordered
676|462|511|5690390

SELECT count(*), sum(id) FROM events e WHERE NOT EXISTS (FROM spans s WHERE s.lo / 2 > e.at_ AND s.kind = e.kind);
---- unordered
168|26025

SELECT count(*), sum(e.id * s.id) FROM events e JOIN spans s ON e.name >= s.name AND e.name < s.name || '5';
---- unordered
1185|20853840

SELECT count(*), sum(e.id * s.id) FROM events e JOIN spans s ON s.lo::HUGEINT * 20000000000000000 > e.at_::HUGEINT * 20000000000000000 AND s.id < 99;
---- unordered
12740|95049703

SELECT count(*), sum(s.id) FROM events e JOIN spans s ON DATE '2020-01-01' + INTERVAL (e.at_) HOUR BETWEEN DATE '2020-01-01' + INTERVAL (s.lo) HOUR AND DATE '2020-01-01' + INTERVAL (s.hi) HOUR;
---- unordered
585|41232
