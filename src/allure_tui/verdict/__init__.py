"""The ledger, the rules, the config and the findings: all that decides whether a run passes."""
