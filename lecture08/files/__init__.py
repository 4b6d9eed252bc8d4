"""What the lessons read: tables, review files, and the scripts themselves."""
