"""Perturbed arms, their control, and the statistics that compare them."""
