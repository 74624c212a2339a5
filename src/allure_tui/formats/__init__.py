"""One module for each kind of file: bytes in, attempts and their detail out."""
