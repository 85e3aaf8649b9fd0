-- A tour of Braid:  go run ./cmd/braid sql --nodes 3 examples/tour.sql
-- It leaves tour_sales.parquet in the working folder.

-- Four million sales, written as Parquet.
COPY (
    SELECT i AS sale,
           i * 7919 % 200000 AS customer,
           DATE '2024-01-01' + (i % 366)::INTEGER AS sold,
           (i * 31 % 9973 / 100)::DECIMAL(9, 2) AS amount
    FROM range(4000000) t(i)
) TO 'tour_sales.parquet';

-- Their customers, in memory. The rows are spread over the nodes.
CREATE TABLE customers AS
SELECT i AS customer,
       CASE i % 4 WHEN 0 THEN 'north' WHEN 1 THEN 'east' WHEN 2 THEN 'south' ELSE 'west' END AS region
FROM range(200000) t(i);

-- A file is a table. Each node reads its share, and the nodes join them together.
CREATE VIEW revenue AS
SELECT region, count(*) AS sales, sum(amount) AS revenue, max(sold) AS last_sale
FROM 'tour_sales.parquet' JOIN customers USING (customer)
GROUP BY region;

FROM revenue ORDER BY region;

-- The plan: the processors on each node, and the rows that went between them.
EXPLAIN ANALYZE FROM revenue ORDER BY region;
