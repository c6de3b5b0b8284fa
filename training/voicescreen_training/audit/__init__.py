"""The leakage audit: how much of a score comes from recognising the subject.

`run.audit_cohort` measures it, and `reports.audit` writes the result.
"""
