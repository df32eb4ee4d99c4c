-- The rows that count for the cells in :cells, in the order in which they apply.
SELECT name, min(row_id), CASE WHEN min(payload) LIKE '%mode%add%' THEN 'add' ELSE 'set' END,
  substring(min(payload) FROM '0x[0-9a-fA-F]+|[0-9]{6,}'), grant_id
FROM (SELECT lower(trim(cell)) AS name, effective_at::timestamptz AS instant, * FROM registry.parameter) parameter
JOIN registry.grant_record USING (grant_id)
JOIN registry.custodian ON handle = granted_by
WHERE revoked_at IS NULL AND (term_ended IS NULL OR term_ended > instant) AND name = ANY (string_to_array(:'cells', ' '))
GROUP BY name, grant_id, instant
ORDER BY name, instant;
