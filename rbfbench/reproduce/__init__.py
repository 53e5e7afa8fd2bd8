"""Reproductions of published papers, each judged on a scorecard.

A paper is a folder in experiments/papers, holding paper.yaml and its configs, and a module here,
listed in runner.py, whose `run(session)` trains, draws and measures.
"""
