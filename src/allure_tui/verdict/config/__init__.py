"""Read the user's allurerc and flags, and apply their environments, resolutions, filters and categories."""
