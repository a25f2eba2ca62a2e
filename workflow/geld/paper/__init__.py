"""The paper's data sets, noise, baselines, theory and exhibits."""
