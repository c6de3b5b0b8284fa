"""Many recordings at once: rows in, results for recordings and for speakers out."""
