"""All that is known of each client, in one table."""
