"""What every layer needs: errors, arrays, seeds, cores, the clock, files and settings."""
