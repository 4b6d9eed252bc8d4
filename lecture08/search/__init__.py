"""Search spaces, statistics, and the diagnosis of any table of trials."""
