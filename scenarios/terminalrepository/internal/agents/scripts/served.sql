-- How many accepted messages each build attested.
WITH message AS (
  SELECT DISTINCT message_id, tenant, received_at::timestamptz AS instant FROM archive.message WHERE state = 'accepted'
), placed AS (
  SELECT message_id, instant, CASE WHEN instant < moved_at THEN former_region ELSE region END AS region
  FROM message JOIN archive.tenant USING (tenant) LEFT JOIN archive.tenant_move USING (tenant)
), boot AS (
  SELECT region, build, (booted_at - make_interval(hours => utc_offset_hours)) AT TIME ZONE 'UTC' AS since
  FROM ops.boot_report JOIN ops.region USING (region) WHERE pool = 'serving'
), serving AS (
  SELECT *, lead(since, 1, 'infinity') OVER (PARTITION BY region ORDER BY since) AS until FROM boot
)
SELECT build, count(*) FROM placed JOIN serving USING (region) WHERE instant >= since AND instant < until GROUP BY build;
