"""What every layer needs and none owns: errors, text, files, seeds, typed records."""
