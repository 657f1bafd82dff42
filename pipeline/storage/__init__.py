"""Where tables are kept: folders on disk and on S3, manifests, checksums, earlier runs and the log."""
