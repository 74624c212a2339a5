"""Find what the tests before the last one have left changed, if `look.json` beside this file asks for that."""
