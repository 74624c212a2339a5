"""What an attempt, its detail and a problem are. Nothing here touches a file."""
