"""Trials and their scheduling: from a config to a finished results folder."""

from rbfbench.study.observer import Observer
from rbfbench.study.plan import Plan, plan_study
from rbfbench.study.run import Outcome, run_study
from rbfbench.study.run_options import Options
from rbfbench.study.workers import keep_workers

__all__ = ["Observer", "Options", "Outcome", "Plan", "keep_workers", "plan_study", "run_study"]
