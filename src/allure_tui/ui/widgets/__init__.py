"""The panes, pages and bars. They draw the session, and change it only through its methods."""
