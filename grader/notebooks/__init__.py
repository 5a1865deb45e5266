"""Starter notebooks, and the %check and %hint magics that they use."""
