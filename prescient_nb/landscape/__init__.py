"""The model, and what its fitting and its paths need."""
