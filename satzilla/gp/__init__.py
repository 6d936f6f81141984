"""Gaussian-process regression with a search over kernels. The estimator is `regressor.GaussianProcess`.

`kernels` needs numpy alone, since a portfolio's model is evaluated with it. So nothing is imported here.
"""
