"""Questions put to a model: validation, diagnosis, genes, screens and rankings."""
