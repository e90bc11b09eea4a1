"""Pages and CSVs, made from a folder's figures."""
