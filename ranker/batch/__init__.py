"""Large jobs that can be resumed: inputs are cut into shards, and each shard's rows are published whole."""
