"""Model calls to logs, for the formats that repeat the history in every request."""
