CREATE TABLE sales AS SELECT i AS id, (i * 7 % 13)::INTEGER AS shop, CASE WHEN i % 11 > 0 THEN i * 31 % 17 END AS day,
  CASE WHEN i % 19 > 0 THEN i * 37 % 41 - 20 END AS amount, i * 13 % 300 AS item FROM range(3000) t(i);
CREATE TABLE days AS SELECT i AS day, i // 7 AS week, 'day ' || i % 7 AS name FROM range(15) t(i);
CREATE TABLE items AS SELECT i AS item, 'a brand with a long name ' || i % 4 AS brand, nullif(i % 3, 0) AS class, i * 1000003 % 5 * 100000 AS code FROM range(290) t(i);

SELECT count(*), sum(r), sum(amount), sum(shop) FROM (SELECT *, row_number() OVER (PARTITION BY shop ORDER BY amount DESC) AS r FROM sales) WHERE r <= 9;
---- unordered
117|585|2292|702

SELECT count(*), sum(r), sum(id), sum(d) FROM (SELECT *, rank() OVER w AS r, dense_rank() OVER w AS d FROM sales WINDOW w AS (PARTITION BY day ORDER BY amount, shop)) WHERE r < 12;
---- unordered
198|1188|300890|1188

SELECT count(*), sum(r), sum(id), sum(d) FROM (SELECT *, rank() OVER w AS r, dense_rank() OVER w AS d FROM sales WINDOW w AS (PARTITION BY shop ORDER BY amount / 3 NULLS FIRST)) WHERE d = 3;
---- unordered
69|1274|103272|207

SELECT id FROM sales QUALIFY row_number() OVER (ORDER BY amount::HUGEINT * 1000000000000000000 DESC, id DESC) <= 3;
---- unordered
2942
2901
2860

SELECT count(*), sum(id), sum(n) FROM (SELECT id, count(*) OVER (PARTITION BY shop) AS n FROM sales QUALIFY rank() OVER (PARTITION BY shop ORDER BY amount) = 1);
---- unordered
70|106067|16156

SELECT week, sum(CASE WHEN name = 'day 0' THEN amount END), count(CASE WHEN name = 'day 1' THEN amount ELSE NULL END), max(CASE WHEN name = 'day 2' THEN id END),
  count(*) FILTER (WHERE name > 'day 3') FROM sales JOIN days USING (day) GROUP BY week;
---- unordered
0|-74|152|2997|481
1|-2|153|2989|482
2|51|0|NULL|0

SELECT d.day % 2, sum(CASE WHEN week = 0 THEN amount END), count(*) FILTER (WHERE week > 0), count(amount) FILTER (WHERE week = 5)
  FROM days d LEFT JOIN (FROM sales WHERE day < 9) s ON d.day = s.day GROUP BY ALL;
---- unordered
0|43|164|0
1|51|163|0

SELECT avg(CASE WHEN amount <> 0 THEN 100 // amount END), sum(CASE WHEN id < 0 THEN 1 END), count(CASE WHEN id < 0 THEN 1 END) FROM sales;
---- unordered
0.03786512802019473|NULL|0

SELECT g, count(*), sum(n), sum(total), min(least) FROM (SELECT grouping(brand, class, week) AS g, count(*) AS n, sum(amount) AS total, min(id) AS least
  FROM sales JOIN items USING (item) JOIN days USING (day) GROUP BY CUBE (brand, class, week)) GROUP BY g;
---- unordered
0|36|2332|178|1
1|12|2332|178|1
2|12|2332|178|1
3|4|2332|178|1
4|9|2332|178|1
5|3|2332|178|1
6|3|2332|178|1
7|1|2332|178|1

SELECT week, name, count(*), sum(day) FROM days WHERE day < 0 GROUP BY GROUPING SETS ((week, name), (week), (), ());
---- unordered
NULL|NULL|0|NULL
NULL|NULL|0|NULL

SELECT week, day % 2 FROM days GROUP BY GROUPING SETS ((week), (day % 2), (week), ());
---- unordered
0|NULL
2|NULL
1|NULL
NULL|0
NULL|1
0|NULL
2|NULL
1|NULL
NULL|NULL

SELECT count(*), sum(n * n), sum(code), min(brand), max(name) FROM (SELECT brand, class, code, name, shop, count(*) AS n FROM sales JOIN items USING (item) JOIN days USING (day) GROUP BY ALL);
---- unordered
2332|2332|465800000|a brand with a long name 0|day 6

SELECT count(*), sum(id) FROM sales s JOIN items i ON s.day IS NOT DISTINCT FROM i.class;
---- unordered
57457|86321176

SELECT count(*) FROM (SELECT day, amount FROM sales INTERSECT SELECT class, nullif(item % 5, 2) FROM items);
---- unordered
15

SELECT count(*), sum(id) FROM sales s WHERE NOT EXISTS (FROM items i WHERE (s.day::HUGEINT << 64) + 1 IS NOT DISTINCT FROM i.class::HUGEINT);
---- unordered
2567|3850732

CREATE TABLE times AS SELECT TIMESTAMP '1969-12-30 12:00' + INTERVAL (i * 7) HOUR AS t, i FROM range(12) r(i);

SELECT count(*), min(i) FROM times WHERE t::DATE = '1969-12-30';
---- unordered
2|0

SELECT count(*) FROM times WHERE year(t) = 1970 AND date_trunc('week', t) <= '1969-12-29';
---- unordered
6

SELECT count(*) FROM times WHERE date_trunc('year', t) = '1969-01-01' OR t::DATE > '1970-01-01';
---- unordered
9

SELECT count(*) FROM times WHERE year(t) NOT IN (1968, 1971) AND date_trunc('hour', t) >= '1970-01-02 17:00';
---- unordered
1

SELECT count(*) FROM times WHERE year(t) > 1970;
---- unordered
0

SELECT k, k + 1, 'x' || k, count(*), count(DISTINCT t) FROM (SELECT i % 2 AS k, t FROM times) GROUP BY ALL;
---- unordered
0|1|x0|6|6
1|2|x1|6|6
