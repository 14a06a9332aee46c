"""The project's targets for speed and memory, and the runs that measure each."""
