"""A finished model, run on another site's cohort."""
