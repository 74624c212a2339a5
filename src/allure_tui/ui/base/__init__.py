"""What every feature builds on: the kinds of pane, the prompt, the palette, workers and the terminal."""
