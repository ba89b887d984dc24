"""Set-up: client configs, rules, hooks, doctor and update."""
