"""Rules, configs and the verdict on a run."""
