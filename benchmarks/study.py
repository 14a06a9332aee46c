#!/usr/bin/env python3
"""Runs a study of TeaLeaf. It is installed as tealeaf-study; docs/studies.md describes it."""

from tealeaf_study.main import run

if __name__ == "__main__":
    run()
