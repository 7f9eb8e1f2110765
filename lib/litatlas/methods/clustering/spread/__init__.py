"""Clustering a graph that is spread over many tasks, none of which holds it whole."""
