"""Fitting models and making held-out predictions. Nothing here judges them."""
