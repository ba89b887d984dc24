"""The typed settings and their file, the data paths, the log and translation. No Qt."""
