"""Where tables are kept: folders on disk and on S3, manifests, checksums, earlier runs and the log.

- A *source* is a puzzle file. Its *stamp* is a number that changes whenever its content may have.
- A *part* is the result of one batch: a parquet file for each table.
- The *recipe* is the checksums of the code and options. A part's *key* is a checksum of the recipe and the batch.
- A *state* is one version of all the tables of a collection. Its *manifest* lists its parts.
- A *draft* is a file that is written but not yet published.
- The *state folder* holds the drafts, the lock, the log and the kept runs.
"""
