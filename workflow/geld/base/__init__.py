"""What every layer needs: errors, atomic files, settings, seeds, threads, text and the theme."""
