"""What a person reads: terminal output and the HTML report. The views know no puzzle."""
