"""This package writes the HTML pages, charts and CSV files that show a folder's results."""
