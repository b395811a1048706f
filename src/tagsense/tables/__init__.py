"""Users' files in and out: any table is read as strings, and written safely."""
