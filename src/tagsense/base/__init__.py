"""What every package needs: errors, progress, workers and stored folders."""
