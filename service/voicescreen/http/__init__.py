"""The HTTP service: thin routes over the scoring path."""
