"""What each pane and page says, as styled lines. Nothing here imports Textual."""
