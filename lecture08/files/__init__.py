"""What the lessons read: tables, review files, search logs, and the scripts themselves."""
