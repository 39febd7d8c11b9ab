"""Fit scores to outcomes, check the fit, and store it. Nothing here runs a provider."""
