#!/usr/bin/env python3
"""Draws a dump. It is installed as tealeaf-plot; docs/files.md describes it."""

from tealeaf_study.dump_picture import main

if __name__ == "__main__":
    main()
