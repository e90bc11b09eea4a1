"""This package holds what every layer needs: errors, text, files, seeds and typed records."""
