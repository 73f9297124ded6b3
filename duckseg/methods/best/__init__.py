"""`best`, the default method, in two stages, so that a decision never waits for the heavy one.

The ranker reads the text once and gives each candidate a prior. The *reranker* here is a log-linear layer on
top of it, which is where a project's learning goes. `scoring.probabilities` is the one place that joins them.
"""
