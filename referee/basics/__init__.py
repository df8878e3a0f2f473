"""What every part needs: errors, safe text, units, and the files that come with Referee."""
