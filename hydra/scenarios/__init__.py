"""Scenario files as ParamILS and SMAC write them, and the problems that they stand for."""
