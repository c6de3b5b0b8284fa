"""What people read: the terminal's report, the model card and the audit's page."""
