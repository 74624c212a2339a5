"""What each pane and page of the explorer shows, as styled lines, and where its cursor is."""
