"""The user's allurerc and flags: scripts, environments and resolutions."""
