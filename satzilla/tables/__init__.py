"""Scenarios to and from files: ASlib folders (`aslib`) and CSV tables (`csv_tables`)."""
