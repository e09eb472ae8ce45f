"""What a release promises to keep: the names that it offers, and the files that it stores."""
