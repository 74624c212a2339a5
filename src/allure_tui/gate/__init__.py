"""Rules, the verdict, and which breaches are settled."""
