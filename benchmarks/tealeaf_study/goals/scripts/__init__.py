"""What the goals time from Python. Only these need NumPy and the library."""
