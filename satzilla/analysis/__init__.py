"""What each solver contributes to a portfolio.

`report.analyze_scenario` computes it. `summary`, `exports`, `figures` and `page` present it.
"""
