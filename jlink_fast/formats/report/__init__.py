"""The result as one self-contained web page, for a file or a notebook."""
