"""From a config to the jobs of a run and the paths of their files."""
