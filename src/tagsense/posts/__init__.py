"""Any export in, one table of posts out."""
