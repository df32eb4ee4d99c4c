SELECT DISTINCT ON (lower(trim(cell))) lower(trim(cell)), row_id, substring(payload FROM '0x[0-9a-fA-F]+|[0-9]{19}')
FROM registry.parameter JOIN registry.grant_record USING (grant_id)
WHERE revoked_at IS NULL
ORDER BY lower(trim(cell)), effective_at::timestamptz DESC;
