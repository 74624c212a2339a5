"""The pages about one attempt or one test."""
