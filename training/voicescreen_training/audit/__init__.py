"""The leakage audit: how much of a score comes from recognising the subject.

`run.audit_cohort` measures, `report.write_report` writes, and `command.audit` joins the two.
Nothing is imported here, so that the command line starts quickly.
"""
