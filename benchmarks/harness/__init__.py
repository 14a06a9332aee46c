"""Runs TeaLeaf and its peers on the pipe problem, verifies them and presents the results."""
