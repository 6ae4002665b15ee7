CREATE VIEW citations AS
WITH history AS (
    SELECT * FROM read_parquet('dataset/citations/*.parquet', file_row_number = true)
), files AS (
    SELECT source_file,
           row_number() OVER (ORDER BY regexp_extract_all(source_file, '[0-9]+')::DOUBLE[], source_file) AS place
    FROM (SELECT DISTINCT source_file FROM history)
), last_words AS (
    SELECT * FROM history JOIN files USING (source_file)
    QUALIFY row_number() OVER (PARTITION BY doc_id, version ORDER BY place DESC, file_row_number DESC) = 1
)
SELECT * EXCLUDE (deleted, place, file_row_number) FROM last_words WHERE NOT deleted
QUALIFY row_number() OVER (PARTITION BY doc_id ORDER BY version DESC NULLS LAST) = 1;

CREATE VIEW mentions AS
SELECT m.*, c.year FROM 'dataset/mentions/*.parquet' AS m JOIN citations AS c
ON m.source_file = c.source_file AND m.doc_id = c.doc_id AND m.version IS NOT DISTINCT FROM c.version;
