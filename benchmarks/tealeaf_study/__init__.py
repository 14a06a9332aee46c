"""Runs TeaLeaf and its peers, verifies them and presents the results."""
