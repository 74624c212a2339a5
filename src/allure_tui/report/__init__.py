"""What the commands print and the explorer draws: sections as text or Markdown, and JSON, JUnit and annotations."""
