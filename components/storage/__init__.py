"""A browser's work, in memory and on disk, and the files that it can open."""
