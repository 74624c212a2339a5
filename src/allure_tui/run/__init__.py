"""The one pipeline that loads a run, finished or live, and the guard for the files that we write beside it."""
