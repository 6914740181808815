"""Files to AnnData, and tables to files."""
