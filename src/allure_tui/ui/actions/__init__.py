"""Each file is one group of keys, with what they do. The help, the palette and the manual list them."""
