"""Comparing nested plain data."""


def leaves(part, path=""):
    if not isinstance(part, dict | list):
        return {path: part}
    items = part.items() if isinstance(part, dict) else enumerate(part)
    return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}
