"""Judging predictions. Nothing here fits a screening model, or knows where one was fitted."""
