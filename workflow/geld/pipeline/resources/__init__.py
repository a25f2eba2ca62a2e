"""The memory, time and GPUs that each job asks for."""
